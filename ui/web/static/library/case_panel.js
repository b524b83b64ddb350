// Beside the video: the case under the playhead, its ends, and who did what in it.
import { goTo, readPlace } from "../place.js";
import { button, el, field, fill, fillIfChanged, link, select, tick } from "./dom.js";
import { download } from "./downloads.js";
import { figureList } from "./panels.js";
import { get } from "./server.js";
import { clock } from "./times.js";

const RATING = "rating:";
const HANDS = [["", "As seen"], ["right", "Right"], ["left", "Left"]];
const FIELDS = { name: "Name of the case", person: "Person", group: "Group", task: "Task", date: "Date" };

export function casePanel(session, player, signal) {
  const [head, form, foot, lists] = [el("div.ts-stack"), el("div.ts-form"), el("div.ts-stack"), el("div", { hidden: true })];
  // Its end counts too, since the playhead lies there after a trim.
  const current = () => session.view.cases.findLast(({ start, end }) => start - 1e-3 <= player.now && player.now <= end + 0.1);
  const here = (action) => () => session.edit(action, { time: player.now });
  let shown = null;
  let ratings = [];

  // The case is the one that the form was made for, wherever the playhead has moved since.
  function input(one, name, control = el("input", { type: name === "date" ? "date" : "text", maxLength: 200 })) {
    control.dataset.name = name;
    if (["person", "group", "task"].includes(name)) control.setAttribute("list", `known-${name}`);
    control.onfocus = () => player.pause();
    control.value = one.values[name] ?? "";
    control.saved = control.value;
    control.onblur = () => {
      if (control.value.trim() === control.saved) return;
      session.edit("describe_case", { case: one.at, values: { [name]: (control.saved = control.value.trim()) } });
    };
    // A date reports a change at each digit of its year.
    if (name !== "date") control.onchange = control.onblur;
    return field(FIELDS[name] ?? name.replace(RATING, "").replace("dominant_hand", "Dominant hand"), control);
  }

  function buildForm(one, further) {
    const addRating = () => {
      const name = prompt("The name of the rating, such as OSATS")?.trim();
      if (!name) return;
      ratings = [...ratings, name];
      show();
      form.querySelector(`[data-name="${CSS.escape(RATING + name)}"]`).focus();
    };
    return [
      Object.keys(FIELDS).map((name) => input(one, name)),
      input(one, "dominant_hand", select(HANDS, {})),
      further.map((name) => input(one, name)),
      link("Add a rating", addRating),
    ];
  }

  function buildHead(one) {
    const { cases } = session.view;
    const options = cases.map(({ name, start, end }, index) => [index, `${name}, ${clock(start)} to ${clock(end)}`]);
    const onchange = ({ target }) => cases[target.value] && player.seek(cases[target.value].start);
    const between = one ? [] : [["", cases.length ? "No case at the playhead" : "No case was found"]];
    const value = one ? cases.indexOf(one) : "";
    return [
      select([...between, ...options], { value, onchange, "aria-label": "Case", "data-key": "case" }),
      el(
        "div.ts-row.ts-small",
        {},
        button("Start here", here("start_case"), { "data-key": "start" }),
        button("End here", here("end_case"), { "data-key": "end" }),
        one && button("Split here", here("split_case"), { "data-key": "split" }),
        one && one !== cases.at(-1) && button("Join the next", () => session.edit("join_cases", { case: one.at })),
      ),
      one &&
        el(
          "div.ts-bar",
          {},
          link("Report of this case", () => goTo({ ...readPlace(), view: "report", case: one.number })),
          session.view.footage.length > 0 && download(session, "Clip", `case-${one.number}.mp4`),
          link("Not a case", () => session.edit("remove_case", { case: one.at })),
        ),
    ];
  }

  function buildFoot(one) {
    const whole = ({ target }) => session.edit("describe_case", { case: one.at, values: { whole: target.checked ? "yes" : "" } });
    return [
      one.flags.length > 0 && el("p", {}, one.flags.map((flag) => el("small.ts-flag", {}, flag))),
      tick("Nothing is missing, even if it seems cut short", { checked: one.whole, onchange: whole, "data-key": "whole" }),
      figureList(one.figures),
    ];
  }

  function show() {
    const one = current();
    shown = one;
    fillIfChanged(head, [one?.number, session.view.cases.map(({ name, start, end }) => [name, start, end])], () => buildHead(one));
    fillIfChanged(foot, one && [one.number, one.at, one.flags, one.whole, one.figures], () => one && buildFoot(one));
    const stored = Object.keys(one?.values ?? {}).filter((name) => !(name in FIELDS) && name !== "dominant_hand");
    const further = [...new Set([...ratings.map((name) => RATING + name), ...stored])].sort();
    fillIfChanged(form, one && [one.at, further], () => one && buildForm(one, further));
    for (const control of form.querySelectorAll("[data-name]")) {
      if (control === document.activeElement || session.unsent) continue;
      control.value = control.saved = one.values[control.dataset.name] ?? "";
    }
  }

  get("names").then((known) => {
    const options = (name) => known[name].map((value) => el("option", { value }));
    fill(lists, ["person", "group", "task"].map((name) => el("datalist", { id: `known-${name}` }, options(name))));
    ratings = known.ratings;
    show();
  }, () => {}); // Only suggestions are lost.
  player.addEventListener("time", () => current() !== shown && show());
  session.watch(show, signal);
  return el("div.ts-stack", { id: "case" }, head, form, foot, lists);
}
