// Starts, names and ends a case on a feed, and links to the last one's report.
import { WEBCAM } from "./feeds.js";
import { request } from "./requests.js";
import { setText } from "./views.js";

const TYPING_PAUSE_MS = 1500;

function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const pad = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(rest)}`;
}

function describe({ details, seconds }) {
  return `${[details.name, details.person].filter(Boolean).join(", ") || "Unnamed"} · ${clock(seconds)}`;
}

export class CaseBar {
  #open = null;
  // Fields that were typed in and not sent yet. The server's values do not overwrite them.
  #typed = new Set();

  constructor(form, ask) {
    this.form = form;
    this.fields = [...form.querySelectorAll("input")];
    const send = (action, fields) => {
      ask({ action, case: this.#open?.id, details: Object.fromEntries(fields.map(({ name, value }) => [name, value])) });
      this.#typed.clear();
    };
    const name = () => this.#open && this.#typed.size && send("name_case", [...this.#typed]);
    let pause = null;
    form.addEventListener("input", ({ target }) => {
      this.#typed.add(target);
      clearTimeout(pause);
      pause = setTimeout(name, TYPING_PAUSE_MS);
    });
    form.addEventListener("change", name);
    form.addEventListener("focusin", () => this.#suggest());
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!this.#open) send("start_case", this.fields.filter(({ value }) => value.trim()));
    });
    form.querySelector(".ts-end").addEventListener("click", () => send("end_case", [...this.#typed]));
  }

  reset() {
    this.#open = null;
    this.#typed.clear();
    this.form.reset();
  }

  show(status, waiting) {
    const find = (selector) => this.form.querySelector(selector);
    find("fieldset").disabled = !status;
    setText(find(".ts-running"), status?.case ? describe(status.case) : "");
    find(".ts-stay").hidden = !(status?.case && status.name === WEBCAM);
    if (!status) return;
    this.form.hidden = !status.has_cases;
    this.#follow(status.case, waiting);
    [find(".ts-start").hidden, find(".ts-end").hidden] = [Boolean(status.case), !status.case];
    const last = status.last_case;
    find(".ts-last").hidden = !last || Boolean(status.case);
    if (!last) return;
    setText(find(".ts-last bdi"), describe(last));
    const link = find(".ts-last a");
    link.hidden = !last.folder;
    link.href = `#${new URLSearchParams({ tab: "recordings", recording: last.folder, view: "report" })}`;
    setText(find(".ts-last small"), last.folder ? "" : last.saving ? "saving…" : "nothing was seen, so nothing is saved");
  }

  // A case's details are the same on every page. The task stays for the next case.
  #follow(open, waiting) {
    const ended = this.#open && this.#open.id !== open?.id;
    for (const field of this.fields) {
      if (ended && field.name !== "task") {
        field.value = "";
        this.#typed.delete(field);
      }
      const shown = open?.details[field.name] ?? "";
      // The server trims what it is sent, perhaps between two words.
      if (open && !waiting && !this.#typed.has(field) && field.value.trim() !== shown) field.value = shown;
    }
    this.#open = open;
  }

  async #suggest() {
    const known = await request("api/names").catch(() => ({}));
    for (const { name, list } of this.fields) list?.replaceChildren(...(known[name] ?? []).map((text) => new Option(text)));
  }
}
