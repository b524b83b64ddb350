// Beside the video: the figures, and the notes.
import { el, fillIfChanged, link, named, primary, progress, remark } from "./dom.js";
import { clock, count, percent } from "./times.js";

export function figureList(figures) {
  const hint = "The stretches in doubt could change this";
  const figure = ({ title, text, uncertain }) =>
    el(
      "div",
      { "data-figure": title },
      el("dt", {}, title),
      el("dd", {}, text, uncertain && el("small.ts-unsure", { title: hint }, "in doubt")),
    );
  return el("dl.ts-figure-list", {}, figures.map(figure));
}

export function figuresPanel(session, signal) {
  const element = el("div.ts-stack", { id: "figures" });
  session.watch(() => {
    const { figures, checked_share: share, doubtful, remarks } = session.view;
    const doubts = doubtful.length ? `${count(doubtful.length, "doubt")} left` : "no doubts";
    fillIfChanged(element, [figures, share, doubts, remarks], () => [
      el("div", {}, el("p", {}, el("b", {}, `${percent(share)} checked`), ` by a person · ${doubts}`), progress(share)),
      figureList(figures),
      remarks.map(remark),
    ]);
  }, signal);
  return element;
}

export function notesPanel(session, player, signal) {
  const text = el("textarea", { rows: 2, maxLength: 2000, "aria-label": "Note", onfocus: () => player.pause() });
  const add = primary("", () => {
    if (text.value.trim()) session.edit("note", { time: player.now, text: text.value.trim() });
    text.value = "";
  });
  text.placeholder = "What should the trainee see here?";
  text.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    add.click();
  };
  const label = () => fillIfChanged(add, clock(player.now), () => `Add a note at ${clock(player.now)}`);
  player.addEventListener("time", label);
  label();
  const list = el("ul.ts-notes");
  const item = (note) =>
    el(
      "li",
      {},
      link(clock(note.time), () => player.seek(note.time), { "data-key": note.id }),
      el("p", {}, named(note.text)),
      link("Delete", () => session.edit("note", { ...note, text: "" })),
    );
  session.watch(() => fillIfChanged(list, session.view.notes, () => session.view.notes.map(item)), signal);
  return el("div.ts-stack", {}, text, add, list);
}
