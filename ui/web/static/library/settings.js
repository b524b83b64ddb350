// The view in which masks and the crop are drawn, and a recording is analysed otherwise.
import { readPlace } from "../place.js";
import { button, el, field, fill, filePicker, link, onKeys, primary, select, tick } from "./dom.js";
import { Rectangles } from "./rectangles.js";
import { get, post } from "./server.js";
import { send } from "../upload.js";

const SMOOTHERS = [["markov", "Markov model"], ["window", "Window rules"], ["none", "No smoothing"]];
const NETWORKS = [["auto", "Automatic"], ["fast", "Fast"], ["general", "General"]];
const DELAYS_S = [0, 0.5, 1, 2, 5];
export const BUNDLED = ["", "Standard"];

// `started` is called when a job on this recording has begun.
export function settingsView(session, signal, started) {
  const act = (path, content) => post(`${session.path}/${path}`, content).then(started, (error) => session.complain(error.message));
  const cards = [smoothingCard(session, act), session.view.can_analyse && analysisCard(session, act), importCard(session)];
  return el("div.ts-stack", {}, session.view.footage.length > 0 && hidingCard(session, signal, act), el("div.ts-cards", {}, cards));
}

const card = (heading, text, ...content) =>
  el("section.ts-card.ts-padded.ts-stack", {}, el("h3", {}, heading), el("p.ts-soft", {}, text), content);

function hidingCard(session, signal, act) {
  const controls = el("div.ts-stack");
  let drawing = "mask";
  const look = ({ kind }) =>
    kind === "mask" ? { colour: "#d55e00", text: "Mask", filled: true } : { colour: "#f0e442", text: "Crop", dashed: true, hollow: true };
  const rectangles = new Rectangles(session, { look, add, changed: show, chosen: show }, signal);
  const boxesOf = (wanted) => rectangles.items.filter(({ kind }) => kind === wanted).map(({ box }) => box);

  function add(box) {
    rectangles.selected = { kind: drawing, box };
    rectangles.items = [...rectangles.items.filter(({ kind }) => kind === "mask" || drawing === "mask"), rectangles.selected];
    show();
  }

  function remove() {
    rectangles.items = rectangles.items.filter((item) => item !== rectangles.selected);
    rectangles.selected = rectangles.items.at(-1) ?? null;
    show();
  }

  async function apply() {
    const [masks, [crop]] = [boxesOf("mask"), boxesOf("crop")];
    [rectangles.items, rectangles.selected] = [[], null];
    if (masks.length) await session.edit("masks", { boxes: masks });
    if (crop) await act("analyse", { crop });
    show();
  }

  function show() {
    const mode = (kind, text) => button(text, () => [(drawing = kind), show()], { ariaPressed: drawing === kind });
    const withoutPointer = () => [add(rectangles.middle), rectangles.focus()];
    const [masks, crop] = [boxesOf("mask").length, boxesOf("crop").length];
    rectangles.paint();
    fill(
      controls,
      el("h3", {}, "Masks and crop"),
      el("p.ts-soft", {}, "Drag on the picture. A mask blacks out a face or a monitor, on every page and in every download. A crop keeps only its part, and helps where the hands are small."),
      el("div.ts-row", {}, mode("mask", "Draw a mask"), session.view.can_analyse && mode("crop", "Draw the crop")),
      el("div.ts-bar", {}, link("Add one in the middle", withoutPointer), rectangles.selected && link("Delete it", remove)),
      primary(crop ? "Apply and analyse again" : "Apply the masks", apply, { disabled: !masks && !crop }),
      session.view.last_mask && link("Take back the last masks", () => session.edit("unmask", { step: session.view.last_mask })),
      session.view.can_uncover && session.view.settings.crop && link("Use the whole picture again", () => act("analyse", { whole: true })),
    );
  }

  const { start, last } = session.view;
  const value = Number(readPlace().t) || (start + last) / 2;
  const moment = el("input", { type: "range", min: start, max: last, step: "any", value, "aria-label": "Moment" });
  moment.onchange = () => rectangles.show(moment.value);
  const picture = el("section.ts-card.ts-player", {}, rectangles.element, el("div.ts-row", {}, moment));
  const element = el("div.ts-check", {}, picture, el("aside.ts-card.ts-panel", {}, el("div.ts-panel-body", {}, controls)));
  onKeys(element, signal, ({ key }) => ["Delete", "Backspace"].includes(key) && (remove(), true));
  session.watch(() => [moment.onchange(), show()], signal);
  return element;
}

function smoothingCard(session, act) {
  const { smoother, delay } = session.view.settings;
  const title = (value) => (value === "all" ? "whole video" : value ? `${value} s` : "none");
  const delays = [...new Set([...DELAYS_S, "all", delay])].map((value) => [value, title(value)]);
  const [method, ahead] = [select(SMOOTHERS, { value: smoother }), select(delays, { value: delay })];
  return card(
    "Smoothing",
    "Uses the stored detections. Your corrections stay.",
    el("div.ts-form", {}, field("Smoother", method), field("Look-ahead", ahead)),
    button("Smooth again", () => act("smooth", { smoother: method.value, delay: ahead.value })),
  );
}

function analysisCard(session, act) {
  const { settings, model: used, can_uncover: canUncover } = session.view;
  const model = select([BUNDLED], {});
  const mirror = tick("The camera mirrors its picture", { checked: settings.mirror });
  const handsOnly = tick("Blur all but the hands", { checked: settings.hands_only, disabled: settings.hands_only && !canUncover });
  get("models").then(({ taught }) => {
    model.append(...taught.map(({ name }) => el("option", { value: name, selected: name === used }, name)));
  }, () => {});
  const network = select(NETWORKS, { value: settings.network });
  const number = (value) => el("input", { type: "text", inputMode: "decimal", placeholder: "as in the file", value: value ?? "" });
  const [track, fps] = [number(settings.track), number(settings.fps)];
  const analyse = () =>
    act("analyse", {
      model: model.value,
      network: network.value,
      mirror: mirror.control.checked,
      hands_only: handsOnly.control.checked,
      track: track.value,
      fps: fps.value,
    });
  const ofUploads = canUncover && [field("Video track", track), field("Frame rate (fps)", fps)];
  return card(
    "Analysis",
    "Looks at the video again. Your corrections stay.",
    el("div.ts-form", {}, field("Model", model), field("Network", network), ofUploads),
    mirror,
    handsOnly,
    button("Analyse again", analyse),
  );
}

function importCard(session) {
  async function bring(files) {
    try {
      const uploads = await Promise.all(files.map((file) => send(file)));
      session.edit("import_timeline", { uploads });
    } catch (error) {
      session.complain(error.message);
    }
  }
  return card(
    "Import a timeline",
    "From BORIS, ELAN, a pair of T# files or a segments.csv. It counts as checked, and can be undone.",
    filePicker("Choose files", { multiple: true, "aria-label": "Timeline files" }, bring),
  );
}
