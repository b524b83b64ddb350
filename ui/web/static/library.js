// Sorts and searches the library's table.
import { mount as mountActions } from "./actions.js";

const alphabet = new Intl.Collator(undefined, { numeric: true });

function sortBy(heading) {
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
  const order = heading.classList.contains("ts-text") ? alphabet.compare : (a, b) => a - b;
  const body = heading.closest("table").tBodies[0];
  const rows = [...body.rows].map((row) => [row.cells[heading.cellIndex].dataset.value, row]);
  // Blanks go last either way.
  rows.sort(([a], [b]) => (a === "") - (b === "") || direction * order(a, b));
  body.append(...rows.map(([, row]) => row));
}

export function mount(element, report) {
  mountActions(element, report);
  element.addEventListener("click", (event) => {
    const heading = event.target.closest("th");
    if (heading) sortBy(heading);
  });
  element.addEventListener("input", (event) => {
    const wanted = event.target.value.trim().toLowerCase();
    for (const row of element.querySelectorAll("tbody tr")) {
      row.hidden = !row.textContent.toLowerCase().includes(wanted);
    }
  });
}
