// The Recordings tab: uploads, their progress, and the recording that is open.
import { goTo, onPlace, readPlace } from "../place.js";
import { mount as mountDropZone } from "../upload.js";
import { button, el, empty, field, fill, fillIfChanged, link, named, problem, progress, remark, select, tick } from "./dom.js";
import { recordingPage } from "./recording.js";
import { removedList } from "./removed.js";
import { get, inUrl, keepFresh, post } from "./server.js";
import { BUNDLED } from "./settings.js";
import { clock, percent } from "./times.js";

const [BUSY_MS, IDLE_MS] = [200, 2000];
const TRY_EXAMPLE = "Try the drawn example";
const OPTIONS = {
  mirror: "The camera mirrors its picture",
  hands_only: "Blur all but the hands",
  sound: "Keep the sound",
  health: "Look for digital picture faults too",
};
// A GoPro writes one take as GX010042.MP4, GX020042.MP4 and so on; older ones start with GOPR0042.MP4.
const takeOf = (name) => /^G(?:OPR|[HXP]\d\d)(\d{4})\.mp4$/i.exec(name)?.[1];

export function mount(element) {
  const part = (name) => element.querySelector(`[data-part=${name}]`);
  const [list, main, errors, model] = [part("list"), part("open"), part("errors"), el("div")];
  const ticks = Object.entries(OPTIONS).map(([name, title]) => tick(title, { name }));
  // A late answer must not pull anyone off another tab.
  const open = (recording, options) => readPlace().tab === "recordings" && goTo({ tab: "recordings", recording }, options);
  let [known, page, closing, chapters] = [null, null, null, []];

  async function attempt(work) {
    fill(errors);
    await work().catch((error) => fill(errors, problem(error.message)));
    await refreshNow();
  }

  const removed = removedList(attempt);

  async function add({ upload, first, name, waiting }) {
    chapters.push({ upload, first, take: takeOf(name) });
    if (takeOf(name) && waiting.some((other) => takeOf(other) === takeOf(name))) return;
    const parts = chapters.filter(({ take }) => take === takeOf(name));
    chapters = chapters.filter((chapter) => !parts.includes(chapter));
    const options = Object.fromEntries(ticks.map(({ control }) => [control.name, control.checked]));
    const uploads = parts.map(({ upload }) => upload);
    const added = await post("recordings", { uploads, model: model.querySelector("select")?.value ?? "", ...options });
    if (first) fill(errors);
    if (added.remark) errors.append(remark(added.remark));
    if (parts.some(({ first }) => first)) open(added.name);
    refreshNow();
  }

  const example = button(TRY_EXAMPLE, async () => {
    Object.assign(example, { disabled: true, textContent: "Drawing the clip…" });
    await attempt(async () => open((await post("example", {}, { timeoutMs: 120_000 })).name));
    Object.assign(example, { disabled: false, textContent: TRY_EXAMPLE });
  });

  function item(entry) {
    const { name, title, state, share, remaining_s: remaining } = entry;
    const working = ["Working", share && percent(share), remaining && `${clock(remaining)} left`].filter(Boolean).join(" · ");
    const status = { failed: "Failed", waiting: "Waiting", working, done: entry.about }[state];
    const cancel = () => attempt(() => post(`recordings/${inUrl(name)}/cancel`));
    return el(
      "li",
      { ariaCurrent: name === readPlace().recording || null },
      el("button.ts-open", { onclick: () => open(name), "data-key": name }, el("b", {}, named(title)), el(state === "failed" ? "small.ts-failed" : "small", {}, status)),
      state !== "done" && link(state === "failed" ? "Dismiss" : "Cancel", cancel, { "data-key": `cancel ${name}` }),
      state === "working" && progress(share),
    );
  }

  function showOpen() {
    const { recording: name } = readPlace();
    const entry = known.entries.find((entry) => entry.name === name);
    const ready = entry?.has_results && ["done", "failed"].includes(entry.state);
    if (!entry && name && known.asked !== name) return;
    fillIfChanged(main, ready ? [name, entry.error] : [name, entry], () => {
      closing?.abort();
      [closing, page] = [new AbortController(), null];
      if (ready) page = recordingPage(entry, known.lasting, closing.signal, refreshNow);
      if (entry?.error || ready) return [problem(entry.error), page?.element];
      if (entry) return empty(entry.title, entry.state === "waiting" ? "Waiting for its turn." : "Being analysed. You may close this page.", progress(entry.share));
      if (name) return empty("This recording is not here", "It was removed, or it has expired.");
      return empty("Upload, check, teach, compare", "Add a video of a procedure, or try the drawn example. You get a timeline of each hand's tools to check and correct, and figures on time and motion.");
    });
    page?.showView();
  }

  function show() {
    if (!known || readPlace().tab !== "recordings") return;
    removed.show(known.removed);
    if (!readPlace().recording && known.entries.length) return open(known.entries[0].name, { replace: true });
    const more = known.total - known.entries.length;
    list.hidden = !known.entries.length;
    // Only rows that changed are drawn again, so that a click on Cancel lands.
    const rows = known.entries.map((entry) => keptRow(list, entry, item));
    if (more > 0) rows.push(keptRow(list, { name: "", more }, () => el("li", {}, el("a", { href: "#tab=library" }, `${more} more in the Library`))));
    if (rows.length !== list.children.length || rows.some((row, index) => row !== list.children[index])) fill(list, rows);
    const value = sessionStorage.getItem("toolsight model");
    const options = [BUNDLED, ...known.models.map((name) => [name, name])];
    const onchange = ({ target }) => sessionStorage.setItem("toolsight model", target.value);
    const chosen = known.models.includes(value) ? value : "";
    fillIfChanged(model, [known.models, chosen], () => known.models.length > 0 && field("Model for new uploads", select(options, { value: chosen, onchange })));
    showOpen();
  }

  const refreshNow = keepFresh(element, async () => {
    const asked = readPlace().recording ?? "";
    known = await get("recordings", { open: asked }).then((answer) => ({ ...answer, asked }), () => known);
    show();
    return known?.entries.some(({ state }) => state === "working" || state === "waiting") ? BUSY_MS : IDLE_MS;
  });
  fill(part("options"), example, model, el("details", {}, el("summary", {}, "Options for new uploads"), el("div.ts-stack", {}, ticks)));
  list.after(removed.element);
  mountDropZone(part("drop"), add);
  onPlace(({ tab, recording }) => {
    show();
    if (tab === "recordings" && recording !== known?.asked) refreshNow();
  });
}

// The entry's row as it is, with only its progress renewed.
function keptRow(list, entry, build) {
  const identity = JSON.stringify([{ ...entry, share: 0, remaining_s: 0 }, entry.name === readPlace().recording]);
  const [old, made] = [[...list.children].find((row) => row.identity === identity), build(entry)];
  if (!old) return Object.assign(made, { identity });
  for (const selector of ["small", "progress"]) old.querySelector(selector)?.replaceWith(made.querySelector(selector));
  return old;
}
