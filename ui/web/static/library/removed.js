// What was taken out of the library: it can be put back, or deleted for good.
import { el, fill, link, named } from "./dom.js";
import { get, inUrl, post } from "./server.js";

// `attempt` runs a call, shows its error, and has the count shown anew.
export function removedList(attempt) {
  const [summary, list] = [el("summary"), el("ul.ts-list.ts-removed")];
  const element = el("details", { id: "removed", hidden: true, ontoggle: load }, summary, list);
  let shownCount = 0;

  function row({ key, name, is_model: isModel, removed_at: removedAt }) {
    const act = (action) => attempt(() => post(`removed/${inUrl(key)}/${action}`, {}, { timeoutMs: 120_000 }));
    const question = `Delete ${name} for good${isModel ? "" : ", with its edits and the video that was uploaded or recorded"}?`;
    return el(
      "li",
      {},
      el("b", {}, named(name)),
      el("small", {}, `${isModel ? "Model, removed" : "Removed"} on ${new Date(1000 * removedAt).toLocaleDateString()}`),
      el("div.ts-row", {}, link("Put back", () => act("put-back")), link("Delete for good", () => confirm(question) && act("delete"))),
    );
  }

  async function load() {
    const items = element.open && (await get("removed").catch(() => null));
    if (items) fill(list, items.map(row));
  }

  function show(count) {
    if (count === shownCount) return;
    [shownCount, element.hidden, summary.textContent] = [count, !count, `Removed (${count})`];
    load();
  }

  return { element, show };
}
