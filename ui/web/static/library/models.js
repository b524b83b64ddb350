// The Models tab's upper half: the models that were taught here, and where each is used.
import { goTo } from "../place.js";
import { button, el, field, fill, fillIfChanged, link, menu, named, primary, problem, select, tick } from "./dom.js";
import { get, inUrl, keepFresh, post } from "./server.js";
import { BUNDLED } from "./settings.js";
import { lessonTable, teachCard } from "./teach.js";

const REFRESH_MS = 2500;

export function mount(element) {
  const [list, errors] = [el("div", { id: "taught" }), el("div")];

  async function attempt(path, content, then = () => {}) {
    fill(errors);
    await post(path, content, { timeoutMs: 120_000 }).then(then, (error) => fill(errors, problem(error.message)));
    await refreshNow();
  }

  // The list of recordings may be long, so it is fetched when the menu opens.
  function applyMenu(name, path) {
    const choices = el("div.ts-stack.ts-choices");
    const ticked = () => [...choices.querySelectorAll(":checked")].map(({ value }) => value);
    const apply = () => attempt(`${path}/apply`, { recordings: ticked() }, () => goTo({ tab: "recordings", recording: ticked()[0] }));
    const made = menu("Apply to recordings", el("small", {}, "They are analysed again. Their edits stay."), choices, primary("Analyse these again", apply));
    made.ontoggle = async () => {
      if (!made.open) return;
      const others = await get(`${path}/candidates`).catch(() => []);
      fill(choices, others.length ? others.map(({ name, title }) => tick(named(title), { value: name })) : `All have been analysed with ${name}.`);
    };
    return made;
  }

  function card({ name, created, tools, lesson }) {
    const path = `models/${inUrl(name)}`;
    const useForUploads = () => [sessionStorage.setItem("toolsight model", name), goTo({ tab: "recordings" })];
    const remove = () => confirm(`Remove the model ${name}? Results that it made stay.`) && attempt(`${path}/remove`);
    return el(
      "section.ts-card.ts-model",
      {},
      el(
        "div.ts-row",
        {},
        el("h2", {}, named(name)),
        el("span.ts-gap"),
        button("Use for uploads", useForUploads),
        applyMenu(name, path),
        el("a.ts-button", { href: `api/${path}/model.zip`, download: "" }, "Download"),
        link("Remove", remove),
      ),
      el("p.ts-soft", {}, `Taught on ${new Date(1000 * created).toLocaleString()}. Finds: ${tools.join(", ")}.`),
      lesson && lessonTable(lesson),
    );
  }

  function feedsCard({ taught, feeds }) {
    const options = [BUNDLED, ...taught.map(({ name }) => [name, name])];
    const choice = ([feed, value]) =>
      field(named(feed), select(options, { value, onchange: ({ target }) => attempt("models/feed", { feed, model: target.value }) }));
    return el("section.ts-card.ts-model", {}, el("h2", {}, "The model of each feed"), el("div.ts-row", {}, Object.entries(feeds).map(choice)));
  }

  const refreshNow = keepFresh(element, async () => {
    const known = await get("models").catch(() => null);
    const hasChoice = known?.taught.length > 0 && Object.keys(known.feeds).length > 0;
    if (known) fillIfChanged(list, known, () => [known.taught.map(card), hasChoice && feedsCard(known)]);
    return REFRESH_MS;
  });
  fill(element.querySelector("[data-part=taught]"), errors, list, teachCard(null, undefined, () => refreshNow()));
}
