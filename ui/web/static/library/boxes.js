// The view in which a few frames get their true boxes, for the model to learn from.
import { goTo, readPlace } from "../place.js";
import { button, el, empty, fillIfChanged, key, link, onKeys, primary } from "./dom.js";
import { HANDS, title } from "./overlay.js";
import { Rectangles, stillAddress } from "./rectangles.js";
import { get } from "./server.js";
import { clock } from "./times.js";
import { pressedTool, toolButtons, undoByKey } from "./tools.js";

const FRAMES_AT_ONCE = 5;
const other = (hand) => HANDS.find((side) => side !== hand);

export function boxesView(session, signal) {
  if (!session.view.footage.length) return empty("No picture to draw on", session.view.no_footage);
  const [strip, side] = [el("div.ts-strip"), el("div.ts-stack")];
  const suggestions = new Map();
  let [picked, open] = [[], null];
  const savedAt = (frame) => session.view.labelled.find((still) => still.frame === frame);
  const stills = () => [...picked, ...session.view.labelled.filter((a) => !picked.some((b) => a.frame === b.frame))].sort((a, b) => a.frame - b.frame);
  const isLoaded = () => open && Boolean(savedAt(open.frame) || suggestions.get(open.frame));

  const look = ({ hand, tool }) => ({
    colour: session.tool(tool).colour,
    text: `${title(hand)}: ${session.tool(tool).title}`,
    dashed: !savedAt(open.frame),
  });
  const rectangles = new Rectangles(session, { look, add, changed: save, chosen: showControls }, signal);

  function save() {
    if (isLoaded()) session.edit("boxes", { frame: open.frame, time: open.time, boxes: structuredClone(rectangles.items) });
  }

  // A new box is the missing hand's. With both there, it takes the place of the selected one.
  function add(box, wanted) {
    if (!isLoaded()) return;
    const free = HANDS.find((hand) => !rectangles.items.some((item) => item.hand === hand));
    const hand = wanted ?? free ?? rectangles.selected?.hand ?? "right";
    const held = session.view.segments[hand].find(([start, end]) => start <= open.time && open.time < end)?.[2];
    const tool = rectangles.items.find((item) => item.hand === hand)?.tool ?? held ?? session.view.tools[0].name;
    rectangles.selected = { hand, tool, box };
    rectangles.items = [...rectangles.items.filter((item) => item.hand !== hand), rectangles.selected];
    save();
  }

  function change(how) {
    if (!rectangles.selected) return;
    how(rectangles.selected);
    save();
    rectangles.focus();
  }
  const setTool = (tool) => change((item) => (item.tool = tool));
  const swap = () => change(() => rectangles.items.forEach((item) => (item.hand = other(item.hand))));
  const remove = () => change((item) => (rectangles.items = rectangles.items.filter((kept) => kept !== item)));

  function choose(hand) {
    rectangles.selected = rectangles.items.find((item) => item.hand === hand) ?? null;
    if (!rectangles.selected) add(rectangles.middle, hand);
    showControls();
    rectangles.focus();
  }

  function accept() {
    if (!isLoaded()) return;
    if (!savedAt(open.frame)) save();
    const waiting = stills().filter(({ frame }) => !savedAt(frame));
    openStill(waiting.find(({ frame }) => frame > open.frame) ?? waiting[0] ?? open);
  }

  function leaveOut() {
    const { frame, time } = open;
    picked = picked.filter((still) => still.frame !== frame);
    if (savedAt(frame)) session.edit("drop_boxes", { frame, time });
    openStill(stills()[0]);
  }

  async function addTool() {
    const name = prompt("The name of the tool, such as retractor")?.trim();
    if (!name) return;
    const known = session.view.tools.length;
    await session.edit("add_tool", { name });
    if (session.view.tools.length > known) setTool(session.view.tools.at(-1).name);
  }

  async function pick(query) {
    try {
      const more = await get(`${session.path}/picks`, { ...query, taken: stills().map(({ frame }) => frame) });
      picked = [...stills().filter((a) => !more.some((b) => a.frame === b.frame)), ...more];
      openStill(more[0] ?? open ?? stills()[0]);
    } catch (error) {
      session.complain(error.message);
    }
  }

  async function openStill(still) {
    open = still ?? null;
    show();
    rectangles.focus();
    if (!still || savedAt(still.frame) || suggestions.has(still.frame)) return;
    suggestions.set(still.frame, null);
    const found = await get(`${session.path}/suggestion`, { time: still.time }).catch((error) => session.complain(error.message));
    suggestions.set(still.frame, found ?? []);
    show();
  }

  function show() {
    if (open) rectangles.show(open.time);
    else rectangles.say("Choosing frames…");
    if (!rectangles.isDragging) {
      const hand = rectangles.selected?.hand;
      rectangles.items = structuredClone((open && (savedAt(open.frame)?.boxes ?? suggestions.get(open.frame))) ?? []);
      rectangles.selected = rectangles.items.find((item) => item.hand === hand) ?? rectangles.items[0] ?? null;
    }
    const thumbnail = (still) =>
      el(
        "button",
        { onclick: () => openStill(still), ariaPressed: still.frame === open?.frame, "data-key": still.frame, "data-done": Boolean(savedAt(still.frame)) },
        el("img", { src: stillAddress(session, still.time, 200), alt: "", loading: "lazy" }),
        el("small", {}, `${savedAt(still.frame) ? "✓ " : ""}${clock(still.time, 1)}`),
      );
    const state = [open?.frame, session.view.look, stills().map(({ frame }) => [frame, Boolean(savedAt(frame))])];
    fillIfChanged(strip, state, () => [stills().map(thumbnail), button("More frames", () => pick({ count: FRAMES_AT_ONCE }))]);
    showControls();
  }

  function showControls() {
    const { selected, items } = rectangles;
    const [done, total] = [session.view.labelled.length, stills().length];
    const handButton = (hand) =>
      button([`${items.some((item) => item.hand === hand) ? title(hand) : `Add ${hand}`} hand`, key(hand[0].toUpperCase())], () => choose(hand), {
        ariaPressed: selected?.hand === hand,
      });
    const teach = () => goTo({ ...readPlace(), view: "teach" });
    rectangles.paint();
    fillIfChanged(side, [isLoaded(), selected?.hand, selected?.tool, items.length, done, total, session.view.tools], () => {
      const tools = toolButtons(session, setTool, false);
      for (const one of tools) Object.assign(one, { disabled: !selected, ariaPressed: one.dataset.tool === selected?.tool });
      return [
        el("p", {}, el("b", {}, `${done} of ${total} frames done`)),
        el("p.ts-soft", {}, isLoaded() ? "A box holds a hand and its tool. Drag to draw one. Left and right are the surgeon's own." : "Looking for the hands…"),
        el("div.ts-row", {}, HANDS.map(handButton)),
        el("div.ts-row", {}, tools, link("New tool", addTool)),
        el("div.ts-row", {}, button(["Other side", key("X")], swap, { disabled: !selected }), button(["Delete box", key("Del")], remove, { disabled: !selected })),
        done && done === total
          ? primary("Go on to teach", teach)
          : primary([items.length || !isLoaded() ? "Boxes are right" : "No hand here", key("Enter")], accept, { disabled: !isLoaded() }),
        open && link("Leave this frame out", leaveOut),
      ];
    });
  }

  const element = el("div.ts-check", {}, el("section.ts-card.ts-player.ts-tall", {}, rectangles.element, strip), el("aside.ts-card.ts-panel", {}, el("div.ts-panel-body", {}, side)));
  const turn = (step) => openStill(stills().at((stills().findIndex(({ frame }) => frame === open?.frame) + step) % stills().length));
  const actions = { l: () => choose("left"), r: () => choose("right"), x: swap, delete: remove, backspace: remove, enter: accept, ",": () => turn(-1), ".": () => turn(1) };
  onKeys(element, signal, (event) => {
    if (event.ctrlKey || event.metaKey) return undoByKey(session, event);
    const tool = pressedTool(session, event);
    const act = tool ? () => setTool(tool) : actions[event.key.toLowerCase()];
    act?.();
    return act;
  });
  session.watch(show, signal);
  const { frame_at: time } = readPlace();
  pick(time ? { time } : { count: Math.max(0, FRAMES_AT_ONCE - session.view.labelled.length) });
  return element;
}
