// What a person can do with the feed that is shown large: its case, its model and its privacy.
import { CaseBar } from "./case_bar.js";
import { MaskEditor } from "./masks.js";
import { request } from "./requests.js";
import { setText } from "./views.js";

const CONFIRM =
  "Look at the camera itself. Do the masks still cover what they should, where it points now?\n\n" +
  "Its picture will be shown and stored again.";

export class Controls {
  #waiting = 0;
  #notes = "";
  #withheld = true;

  constructor(root, send) {
    this.find = (selector) => root.querySelector(selector);
    const ask = (command) => {
      this.#waiting++;
      send(command);
    };
    this.cases = new CaseBar(this.find(".ts-case"), ask);
    this.masks = new MaskEditor(root, ask);
    this.model = this.find("[name=model]");
    this.switches = ["hands_only", "mirror"].map((name) => this.find(`[name=${name}]`));
    for (const box of this.switches) box.addEventListener("change", () => ask({ action: box.name, on: box.checked }));
    this.model.addEventListener("change", () => ask({ action: "model", model: this.model.value }));
    this.find(".ts-withheld button").addEventListener("click", () => {
      if (!this.#withheld || confirm(CONFIRM)) ask({ action: "confirm_view" });
    });
  }

  // The server has answered a command.
  done() {
    this.#waiting = Math.max(0, this.#waiting - 1);
  }

  reset() {
    this.#waiting = 0;
    this.masks.close();
    this.cases.reset();
  }

  // No answer comes over a new connection, and a model may have been taught meanwhile.
  async reopened() {
    this.#waiting = 0;
    const names = await request("live/models").catch(() => null);
    if (!names) return;
    this.model.length = 1;
    this.model.append(...names.map((name) => new Option(name, name)));
  }

  // `status` is null while nothing is known of the feed.
  show(status) {
    const known = status?.notes ? status : null;
    this.find(".ts-settings").disabled = !known;
    this.cases.show(known, this.#waiting > 0);
    this.masks.show(known);
    this.#showNotes(known?.notes ?? []);
    this.#showMoved(known);
    const network = known?.state === "live" && known.network;
    setText(this.find("[data-show=network]"), network ? `${network} network` : "");
    // Until the answer comes, the status is older than what the person has just chosen.
    if (!known || this.#waiting) return;
    for (const box of this.switches) box.checked = known[box.name];
    this.switches[0].disabled = known.always_hands_only;
    if (![...this.model.options].some(({ value }) => value === known.model)) this.model.add(new Option(known.model));
    if (this.model.value !== known.model) this.model.value = known.model;
    this.model.parentElement.hidden = this.model.length < 2;
  }

  #showNotes(notes) {
    if (this.#notes === notes.join()) return;
    this.#notes = notes.join();
    const line = (text) => Object.assign(document.createElement("p"), { className: "ts-note", textContent: text });
    this.find("[data-show=alerts]").replaceChildren(...notes.map(line));
  }

  #showMoved(status) {
    const banner = this.find(".ts-withheld");
    banner.hidden = !(status?.moved || status?.state === "hidden");
    if (banner.hidden) return;
    this.#withheld = status.withheld;
    for (const text of banner.querySelectorAll("[data-withheld]")) text.hidden = text.dataset.withheld !== String(status.withheld);
  }
}
