// The table of cases, which sorts and searches. Only its first rows are on the page, however many there are.
import { button, el, fill, fillIfChanged, named } from "./dom.js";

const ROWS_AT_ONCE = 40;
const alphabet = new Intl.Collator(undefined, { numeric: true });
const address = (place) => `#${new URLSearchParams(place)}`;
const isBlank = (value) => value === null || value === "";

export class CaseTable {
  #order = { key: null, direction: 1 };
  #limit = ROWS_AT_ONCE;
  #library = null;
  #table = el("table.ts-table");
  #foot = el("p.ts-more");
  search = el("input", { type: "search", placeholder: "Find", "aria-label": "Find a case", oninput: () => this.show() });
  element = el("div.ts-card", {}, el("div.ts-scroll", {}, this.#table), this.#foot);

  show(library = this.#library) {
    this.#library = library;
    const columns = this.#columns();
    const words = this.search.value.toLowerCase().split(/\s+/);
    const text = (row) => [row.title, row.person, row.group, row.task, row.date, ...row.flags].join(" ").toLowerCase();
    const rows = library.rows.filter((row) => words.every((word) => !word || text(row).includes(word)));
    const sorted = columns.find(({ key }) => key === this.#order.key);
    if (sorted) {
      const order = sorted.isText ? alphabet.compare : (a, b) => a - b;
      // Blanks go last either way.
      const compare = (a, b) => isBlank(a) - isBlank(b) || this.#order.direction * order(a, b);
      rows.sort((a, b) => compare(sorted.value(a), sorted.value(b)));
    }
    const shown = rows.slice(0, this.#limit);
    const cell = (row, column) => el(column.isText ? "td.ts-text" : "td", { "data-title": column.title ?? column.heading }, column.content(row));
    fillIfChanged(this.#table, [shown, this.#order, columns.map(({ key }) => key)], () => [
      el("thead", {}, el("tr", {}, columns.map((column) => this.#heading(column)))),
      el("tbody", {}, shown.map((row) => el("tr", {}, columns.map((column) => cell(row, column))))),
    ]);
    const more = () => [(this.#limit *= 3), this.show()];
    fill(this.#foot, rows.length > shown.length && button(`Show more of the ${rows.length.toLocaleString("en")}`, more), !rows.length && "No case fits the search.");
  }

  #columns() {
    const { rows, figures } = this.#library;
    const text = (key, heading, content = (row) => row[key] && named(row[key])) => ({ key, heading, isText: true, value: (row) => row[key], content });
    const name = (row) => [
      el("a.ts-case-name", { href: row.address, title: row.title }, named(row.title)),
      row.flags.map((flag) => el("small.ts-flag", {}, flag)),
    ];
    const person = (row) => row.person && el("a", { href: address({ tab: "library", person: row.person }) }, named(row.person));
    const optional = [text("person", "Person", person), text("group", "Group"), text("task", "Task")];
    return [
      text("title", "Case", name),
      text("date", "Date"),
      ...optional.filter(({ key }) => rows.some((row) => row[key])),
      { key: "rank", heading: "Rank", value: (row) => row.rank, content: (row) => row.rank ?? "–" },
      ...figures.map((figure, index) => ({ ...figure, value: (row) => row.values[index], content: (row) => row.texts[index] })),
    ];
  }

  #heading({ key, heading, hand, isText }) {
    const { direction } = this.#order;
    const isSorted = key === this.#order.key;
    const onclick = () => [(this.#order = { key, direction: isSorted ? -direction : 1 }), this.show()];
    const ariaSort = isSorted ? (direction > 0 ? "ascending" : "descending") : null;
    const label = el("button", { onclick, "data-key": key }, heading, hand && el("small", {}, `${hand} hand`));
    return el(isText ? "th.ts-text" : "th", { scope: "col", ariaSort }, label);
  }
}
