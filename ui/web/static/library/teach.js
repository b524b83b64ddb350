// Teaching: what there is to learn from, the run's progress, and what came of it.
import { goTo } from "../place.js";
import { button, el, field, fill, fillIfChanged, link, named, primary, problem, progress, remark, tick } from "./dom.js";
import { get, inUrl, keepFresh, post } from "./server.js";
import { clock, count, percent } from "./times.js";

const [BUSY_MS, IDLE_MS] = [400, 2500];

export const teachView = (session, signal, changed) => teachCard(session.name, signal, changed);

export function lessonTable({ rows, notes }) {
  const headings = ["On frames that it did not learn from", "Before", "After", "Constant answer"];
  const row = (tag, [first, ...rest]) => el("tr", {}, el(`${tag}.ts-text`, {}, first), rest.map((text) => el(tag, {}, text)));
  const table = el("table.ts-table.ts-lesson", {}, el("thead", {}, row("th", headings)), el("tbody", {}, rows.map((cells) => row("td", cells))));
  return [rows.length > 0 && el("div.ts-scroll", {}, table), notes.map((note) => el("p.ts-soft", {}, note))];
}

// `recording` is the one that is open, if any.
export function teachCard(recording, signal, changed) {
  const [form, running, outcome, errors] = [el("div.ts-stack", {}, "Loading…"), el("div.ts-stack"), el("div.ts-stack"), el("div")];
  const heading = el("h2", {}, "Teach a model for your camera");
  const element = el("section.ts-card.ts-padded.ts-stack.ts-teach", { id: "teach" }, heading, errors, running, outcome, form);
  const [stage, bar] = [el("p", { role: "status" }), progress(0)];
  const name = el("input", { type: "text", maxLength: 60 });
  const unticked = new Map();

  async function attempt(path, content, then = () => {}) {
    fill(errors);
    await post(path, content).then(then, (error) => fill(errors, problem(error.message)));
    await refreshNow();
  }

  function buildForm({ sources, cure }) {
    const about = ({ frames, checked_s: checked }) =>
      [frames && `${count(frames, "frame")} with boxes`, checked && `${clock(checked)} of checked timeline`].filter(Boolean).join(", ") ||
      "no labels yet, so only the general network's word";
    const choice = (source) =>
      tick(el("span", {}, named(source.title), " ", el("small", {}, about(source))), {
        value: source.name,
        checked: !(unticked.get(source.name) ?? (recording ? source.name !== recording : false)),
        onchange: ({ target }) => unticked.set(source.name, !target.checked),
      });
    const choices = sources.map(choice);
    const chosen = () => choices.filter(({ control }) => control.checked).map(({ control }) => control.value);
    const teach = primary("Teach", () => attempt("teaching", { recordings: chosen(), name: name.value }), { disabled: Boolean(cure) });
    return [
      el("p.ts-soft", {}, "It learns from the frames that you gave boxes and from the timelines that you checked. Five frames are a good start. The model in use stays as it is."),
      cure && el("div.ts-note", {}, el("p", {}, "Teaching needs packages that this server lacks. Ask whoever runs it to install them; no restart is needed:"), el("pre", {}, cure)),
      choices.length
        ? [choices, el("div.ts-row.ts-bottom", {}, field("Name of the new model", name), teach)]
        : remark("Open a recording and give a few of its frames boxes first."),
    ];
  }

  function buildOutcome({ name: model, error, lesson, recordings }) {
    if (error || !lesson) return problem(error);
    const target = recording ?? recordings[0];
    const opened = () => [changed(), goTo({ tab: "recordings", recording: target })];
    const apply = () => attempt(`recordings/${inUrl(target)}/analyse`, { model }, opened);
    return [
      lesson.better
        ? el("p.ts-success", {}, el("b", {}, named(model)), " is ready, and is listed under Models.")
        : remark(lesson.verdict),
      // Under Models, the new model's own card has it.
      (recording || !lesson.better) && lessonTable(lesson),
      el("div.ts-bar", {}, lesson.better && primary("Analyse again with it", apply), link("Teach another", () => attempt("teaching/cancel"))),
    ];
  }

  const refreshNow = keepFresh(element, async () => {
    const known = await get("teaching", { open: recording ?? "" }).catch(() => null);
    if (!known) return IDLE_MS;
    const { job } = known;
    const busy = Boolean(job?.busy);
    if (job?.lesson && !outcome.firstChild) changed();
    name.placeholder = known.free_name;
    [form.hidden, running.hidden] = [busy || Boolean(job?.lesson), !busy];
    fillIfChanged(form, [known.sources, known.cure], () => buildForm(known));
    fillIfChanged(running, busy, () => busy && [stage, bar, el("div", {}, button("Cancel", () => attempt("teaching/cancel")))]);
    fillIfChanged(outcome, !busy && job, () => !busy && job && buildOutcome(job));
    if (busy) [stage.textContent, bar.value] = [`${job.stage} · ${percent(job.share ?? 0)}`, job.share ?? 0];
    return busy ? BUSY_MS : IDLE_MS;
  }, signal);
  return element;
}
