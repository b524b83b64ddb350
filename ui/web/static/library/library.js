// The Library tab: every case, the comparison, and each trainee's page.
import { goTo, onPlace, readPlace } from "../place.js";
import { send } from "../upload.js";
import { CaseTable } from "./case_table.js";
import { el, empty, filePicker, fill, fillIfChanged, menu, problem, remarks, select, tick } from "./dom.js";
import { framed } from "./report.js";
import { get, keepFresh, post } from "./server.js";
import { count } from "./times.js";

const REFRESH_MS = 1500;
const TABLES = {
  "comparison.csv": "A row for each case",
  "sutures.csv": "A row for each suture",
  "comparison.html": "The comparison, as a page",
};

export function mount(element) {
  const table = new CaseTable();
  const [heading, choices, messages, notes, body] = [el("h2"), el("div.ts-row"), el("div"), el("div"), el("div.ts-stack")];
  const nav = el("nav.ts-switch");
  const files = Object.entries(TABLES).map(([file, title]) => el("a", { href: `results/${file}`, download: "" }, title));
  const roster = filePicker("Import a roster", { accept: ".csv,.tsv,.txt", "aria-label": "Roster" }, ([file]) =>
    attempt(async () => post("library/roster", { upload: await send(file) }, { timeoutMs: 300_000 })),
  );
  const bar = el("header.ts-head", {}, heading, nav, el("span.ts-gap"), el("div.ts-row", {}, table.search, choices, roster, menu("Download", files)));
  let library = null;

  async function attempt(work) {
    fill(messages);
    await work().then((said) => fill(messages, remarks(said ?? [])), (error) => fill(messages, problem(error.message)));
    await refreshNow();
  }

  function buildChoices() {
    const options = [["", "Reference group…"], ...library.groups.map((group) => [group, `Reference: ${group}`])];
    const choose = (choices) => attempt(() => post("library/choices", choices));
    const onchange = ({ target }) => choose({ reference: target.value });
    const rankAll = { checked: library.rank_unchecked, onchange: ({ target }) => choose({ rank_unchecked: target.checked }) };
    return [
      library.has_doubts && tick("Rank unchecked cases", rankAll),
      library.groups.length > 0 && select(options, { value: library.reference ?? "", onchange, "aria-label": "Reference group" }),
    ];
  }

  function buildTrainee(person) {
    if (!library.people.length) return empty("Nobody is named yet", "Name the person in a case, beside its video, or import a roster.");
    const address = `results/trainee.html?${new URLSearchParams({ person })}`;
    const onchange = ({ target }) => goTo({ tab: "library", person: target.value });
    const menu = select(library.people.map((name) => [name, name]), { value: person, onchange, "aria-label": "Trainee" });
    const file = el("a", { href: address, download: "" }, "Download this page");
    if (!library.people.includes(person)) return [el("div", {}, menu), empty("No case names this person", "Choose another.")];
    return [el("div.ts-bar", {}, menu, file, el("small", {}, "It names nobody else.")), framed(`${address}&shown=${library.revision}`, "The trainee's page")];
  }

  function show() {
    const place = readPlace();
    if (!library || place.tab !== "library") return;
    const view = place.person !== undefined ? "Trainees" : place.compare ? "Comparison" : "Cases";
    const views = { Cases: {}, Comparison: { compare: 1 }, Trainees: { person: library.people[0] ?? "" } };
    const tab = ([title, keys]) => el("button", { onclick: () => goTo({ tab: "library", ...keys }), ariaPressed: title === view, "data-key": title }, title);
    const hasCases = library.rows.length > 0;
    [bar.hidden, table.search.hidden] = [!hasCases, view !== "Cases"];
    heading.textContent = count(library.rows.length, "case");
    fillIfChanged(nav, [view, views], () => Object.entries(views).map(tab));
    fillIfChanged(choices, [library.groups, library.reference, library.has_doubts, library.rank_unchecked], buildChoices);
    fillIfChanged(notes, [view, library.notes], () => view === "Cases" && remarks(library.notes));
    if (view === "Cases") table.show(library);
    fillIfChanged(body, [hasCases, view, view !== "Cases" && [place.person, library.revision]], () => {
      if (!hasCases) return empty("Nothing to compare yet", "Each case in a recording or on a feed gets a row here, with its figures on time and motion.");
      if (view === "Trainees") return buildTrainee(place.person);
      if (view === "Comparison") return framed(`results/comparison.html?shown=${library.revision}`, "The comparison");
      const lasts = library.lasting ? "" : " This library is temporary: the server can be set up with one that lasts and is shared.";
      return [table.element, el("p.ts-soft", {}, `The rank is by active duration, within a task; a marked case has none. A question mark says that unchecked doubts could change a figure. Paths are in hand widths.${lasts}`)];
    });
  }

  const refreshNow = keepFresh(element, async () => {
    try {
      const fresh = await get("library", { known: library?.revision ?? "" });
      library = fresh ?? library;
      if (fresh) show();
    } catch (error) {
      if (!library) fill(body, problem(error.message));
    }
    return REFRESH_MS;
  });
  bar.hidden = true;
  fill(element.querySelector("[data-part=library]"), bar, messages, notes, body);
  onPlace(show);
}
