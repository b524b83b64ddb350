// The view in which a timeline is checked and corrected.
import { goTo, onPlace, readPlace } from "../place.js";
import { casePanel } from "./case_panel.js";
import { button, el, fill, fillIfChanged, key, menu, onKeys, swatch } from "./dom.js";
import { figuresPanel, notesPanel } from "./panels.js";
import { title } from "./overlay.js";
import { Player } from "./player.js";
import { Selection } from "./selection.js";
import { Timeline } from "./timeline.js";
import { clock } from "./times.js";
import { pressedTool, toolButtons, undoByKey } from "./tools.js";

const REMEMBER_AFTER_MS = 400;
const KEYS = [
  ["Space", "Play or pause"],
  ["← →", "One frame; with Shift, one second"],
  [", .", "The previous or next change of tool"],
  ["G, F", "Go to a time, or to a frame"],
  ["↑ ↓", "The left or the right hand"],
  ["1 to 9, 0", "Set the tool of the selection; 0 is unknown"],
  ["Shift + 1 to 9", "Set the tool of all that is unchecked, back from the playhead"],
  ["M", "Mark a range from here; or drag across a lane"],
  ["S", "Split the stretch at the playhead"],
  ["B", "Move the nearest boundary to the playhead; or drag it"],
  ["X", "Swap left and right in the selection"],
  ["C", "Confirm the selection"],
  ["N", "The next doubt; with Shift, the previous"],
  ["Ctrl + Z", "Undo; with Shift, redo"],
  ["+ −", "Zoom; or Ctrl and the wheel"],
];

export function checkView(session, signal) {
  const player = new Player(session, Number(readPlace().t) || 0, signal);
  const selection = new Selection(session, player);
  const timeline = new Timeline(session, player, selection, signal);
  const actions = {
    " ": () => player.toggle(),
    arrowleft: ({ shiftKey }) => (shiftKey ? player.seek(player.time - 1) : player.step(-1)),
    arrowright: ({ shiftKey }) => (shiftKey ? player.seek(player.time + 1) : player.step(1)),
    arrowup: () => selection.chooseHand("left"),
    arrowdown: () => selection.chooseHand("right"),
    home: () => player.seek(0),
    end: () => player.seek(Infinity),
    escape: () => selection.choose(selection.hand),
    ",": () => selection.toBoundary(-1),
    ".": () => selection.toBoundary(1),
    "+": () => timeline.zoom(0.5),
    "=": () => timeline.zoom(0.5),
    "-": () => timeline.zoom(2),
    g: () => player.timeField.focus(),
    f: () => player.frameField.focus(),
    m: () => selection.mark(),
    s: () => selection.split(),
    b: () => selection.moveNearestBoundaryHere(),
    x: () => selection.swap(),
    c: () => selection.confirm(),
    n: ({ shiftKey }) => selection.toDoubt(shiftKey ? -1 : 1),
  };
  const setTool = (tool, { shiftKey }) => (shiftKey ? selection.setToolUpToHere(tool) : selection.setTool(tool));
  const action = (text, name, hint) => button([text, key(name.toUpperCase())], actions[name], { title: hint });
  const nextDoubt = action("Next doubt", "n", "The next stretch that the model is unsure of");
  const [tools, status] = [el("div.ts-row"), el("p.ts-selected")];
  const boxThis = () => goTo({ ...readPlace(), view: "boxes", frame_at: player.now });
  const element = el(
    "div.ts-check",
    {},
    el("section.ts-card.ts-player", {}, player.screen, player.controls),
    sidePanel(session, player, signal),
    el(
      "section.ts-card.ts-editing",
      {},
      el(
        "div.ts-row",
        {},
        tools,
        el("span.ts-gap"),
        action("Confirm", "c", "The selection is right as it is"),
        action("Split", "s", "Split the stretch at the playhead"),
        action("Swap hands", "x", "Swap left and right in the selection"),
      ),
      timeline.element,
      el(
        "div.ts-row.ts-legend",
        {},
        status,
        el("span.ts-gap"),
        el("small", {}, swatch("var(--ts-doubt)"), "in doubt"),
        el("small", {}, swatch("var(--body-text-color)"), "checked"),
        button("−", actions["-"], { "aria-label": "Zoom out" }),
        button("+", actions["+"], { "aria-label": "Zoom in" }),
        button("Box this frame", boxThis),
        menu("Keys", el("dl.ts-keys", {}, KEYS.map(([keys, text]) => [el("dt", {}, keys), el("dd", {}, text)]))),
      ),
    ),
  );
  nextDoubt.classList.add("ts-primary");
  player.controls.append(el("span.ts-gap"), nextDoubt);

  function describe() {
    const { span, hand, tools: held } = selection;
    const what = held.map((tool) => session.tool(tool).title).join(", ");
    const text = span ? `${clock(span[0], 1)} to ${clock(span[1], 1)}: ${what}` : "nothing was analysed here";
    fillIfChanged(status, [hand, text], () => [el("b", {}, `${title(hand)} hand `), text]);
  }
  player.addEventListener("time", describe);
  selection.addEventListener("change", describe);
  session.watch(() => {
    fillIfChanged(tools, session.view.tools, () => toolButtons(session, setTool, true));
    nextDoubt.disabled = !session.view.doubtful.length;
    describe();
  }, signal);

  // After a click, Space must play, and not press that button again.
  const takeFocus = () => {
    if (document.activeElement.matches("button:not(:focus-visible)")) timeline.canvas.focus({ preventScroll: true });
  };
  element.addEventListener("click", takeFocus);
  requestAnimationFrame(takeFocus);
  player.addEventListener("jumped", () => timeline.canvas.focus({ preventScroll: true }));
  onKeys(element, signal, (event) => {
    if (event.ctrlKey || event.metaKey) return undoByKey(session, event);
    const tool = pressedTool(session, event);
    const act = actions[event.key.toLowerCase()];
    if (tool !== undefined) player.whenStill(() => setTool(tool, event));
    else if (act === actions.g || act === actions.f) act(); // At once, since digits follow.
    else if (act) player.whenStill(() => act(event));
    return tool !== undefined || act;
  });
  keepTimeInAddress(session, player, signal);
  return element;
}

function keepTimeInAddress(session, player, signal) {
  const isHere = (place) => place.tab === "recordings" && place.recording === session.name && !place.view;
  let [timer, written] = [null, readPlace().t];
  player.addEventListener("time", () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (signal.aborted || !isHere(readPlace())) return;
      written = (Math.ceil(player.now * 1000) / 1000).toString();
      // Without telling the watchers: they would undo a click on another tab at this moment.
      history.replaceState(null, "", `#${new URLSearchParams({ ...readPlace(), t: written })}`);
    }, REMEMBER_AFTER_MS);
  });
  onPlace((place) => {
    if (!signal.aborted && isHere(place) && place.t && place.t !== written) player.seek(Number((written = place.t)) || 0);
  });
}

function sidePanel(session, player, signal) {
  const panels = {
    figures: figuresPanel(session, signal),
    case: casePanel(session, player, signal),
    notes: notesPanel(session, player, signal),
  };
  const [bar, body] = [el("nav.ts-switch"), el("div.ts-panel-body")];
  function show() {
    const open = Object.hasOwn(panels, readPlace().panel) ? readPlace().panel : "figures";
    const choose = (panel) => () => goTo({ ...readPlace(), panel }, { replace: true });
    const tab = (name) => el("button", { onclick: choose(name), ariaPressed: name === open, "data-key": name }, title(name));
    fillIfChanged(bar, open, () => Object.keys(panels).map(tab));
    if (body.firstChild !== panels[open]) fill(body, panels[open]);
  }
  onPlace(() => signal.aborted || show());
  show();
  return el("aside.ts-card.ts-panel", {}, bar, body);
}
