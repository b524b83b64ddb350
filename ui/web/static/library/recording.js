// One open recording: its title, its views, and whether its edits are saved.
import { goTo, readPlace } from "../place.js";
import { boxesView } from "./boxes.js";
import { checkView } from "./check.js";
import { button, el, fill, fillIfChanged, link, named, problem, remark } from "./dom.js";
import { downloadMenu } from "./downloads.js";
import { reportView } from "./report.js";
import { keepFresh, post } from "./server.js";
import { Session } from "./session.js";
import { settingsView } from "./settings.js";
import { teachView } from "./teach.js";
import { count } from "./times.js";

const REFRESH_MS = 1500;
const VIEWS = {
  "": ["Timeline", checkView],
  boxes: ["Boxes", boxesView],
  teach: ["Teach", teachView],
  report: ["Report", reportView],
  settings: ["Masks and settings", settingsView],
};

// Sessions outlive their views, so that edits which wait for the network still get there.
const sessions = new Map();
addEventListener("beforeunload", (event) => [...sessions.values()].some(({ unsent }) => unsent) && event.preventDefault());

// `changed` is called when the list of recordings may have changed.
export function recordingPage(entry, lasting, signal, changed) {
  const known = sessions.get(entry.name);
  const session = known?.unsent ? known : new Session(entry.name);
  sessions.set(entry.name, session);
  const [actions, nav, errors, body] = [el("div.ts-row"), el("nav.ts-switch"), el("div"), el("div")];
  const [saved, downloads] = [el("small.ts-saved", { role: "status" }), el("div")];
  const [undo, redo] = [button("Undo", () => session.edit("undo")), button("Redo", () => session.edit("redo"))];
  const head = el("header.ts-head", {}, el("h2", { title: entry.title }, named(entry.title)), nav, el("span.ts-gap"), actions);
  const element = el("div.ts-stack", {}, head, errors, body);
  let [opened, closing] = [null, null];
  signal.addEventListener("abort", () => closing?.abort());

  async function remove() {
    const question = lasting
      ? `Take ${entry.title} out of the library, for all users? Under Removed, it can be put back or deleted for good.`
      : `Delete ${entry.title} and its results?`;
    if (!confirm(question)) return;
    try {
      await post(`${session.path}/remove`);
      await changed();
      goTo({ tab: "recordings" }, { replace: true });
    } catch (error) {
      session.complain(error.message);
    }
  }

  function showView() {
    const { view: wanted = "", case: number, frame_at: frameAt } = readPlace();
    const view = Object.hasOwn(VIEWS, wanted) ? wanted : "";
    if (!session.view || opened === String([view, number, frameAt])) return;
    opened = String([view, number, frameAt]);
    const open = (name) => () => goTo({ ...readPlace(), view: name || null, case: null, frame_at: null });
    const tab = ([name, [title]]) => el("button", { onclick: open(name), ariaPressed: name === view, "data-key": title }, title);
    fillIfChanged(nav, view, () => Object.entries(VIEWS).map(tab));
    closing?.abort();
    closing = new AbortController();
    fill(body, VIEWS[view][1](session, closing.signal, changed));
  }

  function showState() {
    if (!session.view) return;
    const { unsent, offline } = session;
    if (!actions.firstChild) fill(actions, saved, undo, redo, downloads, link("Remove", remove));
    [undo.disabled, redo.disabled] = [!session.canUndo, !session.canRedo];
    saved.textContent = unsent ? (offline ? "Unsaved" : "Saving…") : session.canUndo || session.canRedo ? "Saved" : "";
    fillIfChanged(downloads, session.view.downloads, () => downloadMenu(session));
    const waiting = offline && unsent > 0 && `No connection. ${count(unsent, "edit")} will be saved when it is back: keep this tab open.`;
    fillIfChanged(errors, [session.error, waiting, session.notes], () => [problem(session.error), problem(waiting), session.notes.map(remark)]);
    showView();
  }

  session.watch(showState, signal);
  keepFresh(element, async () => {
    await session.refresh().catch((error) => {
      if (error.status === 404) changed();
      else if (!session.view) fill(body, problem(error.message), link("Remove", remove));
    });
    return REFRESH_MS;
  }, signal);
  return { element, showView };
}
