// One open recording: what the server knows of it, and this page's edits on their way there.
import { get, inUrl, post, wasUnanswered } from "./server.js";

const RETRY_MS = 1500;
const UNKNOWN_TOOL = { name: null, title: "unknown", colour: "#484c54" };

export class Session extends EventTarget {
  #saved = null;
  #sending = false;
  #answers = 0;
  #memory;
  view = null;
  error = null;
  notes = [];
  offline = false;

  constructor(name) {
    super();
    this.name = name;
    this.path = `recordings/${inUrl(name)}`;
    this.files = `results/${inUrl(name)}`;
  }

  // Undo takes back this page's own steps only, never a colleague's.
  get canUndo() {
    return this.#memory.done.length > 0 || this.#memory.unsent.length > 0;
  }

  get canRedo() {
    return this.#memory.undone.length > 0;
  }

  get unsent() {
    return this.#memory?.unsent.length ?? 0;
  }

  tool(name) {
    return this.view.tools.find((tool) => tool.name === name) ?? UNKNOWN_TOOL;
  }

  // Calls `listener` now, and after each change.
  watch(listener, signal) {
    this.addEventListener("change", listener, { signal });
    listener();
  }

  async refresh() {
    if (this.#sending) return;
    const answers = this.#answers;
    try {
      const view = await get(this.path, { known: this.#saved?.revision ?? "" });
      // An edit that was answered meanwhile has brought a newer view.
      if (view && answers === this.#answers) this.#saved = view;
      else if (!this.offline) return;
      this.offline = false;
    } catch (error) {
      if (!wasUnanswered(error) || !this.#saved) throw error;
      this.offline = true;
    }
    // Kept in the tab's storage, so that a reload or an ended login loses no edit.
    this.#memory ??= JSON.parse(sessionStorage.getItem(this.#key)) ?? { unsent: [], done: [], undone: [] };
    this.#changed();
    this.#send();
  }

  edit(action, values = {}) {
    this.error = null;
    // By its ticket, the server knows an edit that it gets twice.
    const ticket = crypto.getRandomValues(new Uint32Array(3)).join("-");
    this.#memory.unsent.push({ ticket, edit: { action, ...values } });
    this.#changed();
    return this.#send();
  }

  complain(text) {
    this.error = text;
    this.#changed();
  }

  get #key() {
    return `toolsight ${this.name} ${this.#saved.created}`;
  }

  async #send() {
    if (this.#sending) return;
    this.#sending = true;
    const { unsent } = this.#memory;
    while (unsent.length) {
      try {
        await this.#deliver(unsent[0]);
        this.offline = false;
      } catch (error) {
        this.offline = wasUnanswered(error);
        if (!this.offline) this.error = error.message;
      }
      if (!this.offline) unsent.shift();
      this.#changed();
      if (this.offline) await new Promise((wake) => setTimeout(wake, RETRY_MS));
    }
    this.#sending = false;
  }

  async #deliver({ ticket, edit }) {
    const { done, undone } = this.#memory;
    const [from, to] = { undo: [done, undone], redo: [undone, done] }[edit.action] ?? [];
    if (from && !from.length) return;
    const answer = await post(`${this.path}/edits`, { ticket, edit: from ? { ...edit, step: from.at(-1) } : edit });
    [this.#saved, this.#answers] = [answer.view, this.#answers + 1];
    this.notes = answer.notes;
    if (from) to.push(from.pop());
    else if (answer.step !== null) [done[done.length], undone.length] = [answer.step, 0];
  }

  #changed() {
    sessionStorage.setItem(this.#key, JSON.stringify(this.#memory));
    this.view = this.#memory.unsent.reduce((view, { edit }) => foreseen(view, edit), this.#saved);
    this.dispatchEvent(new Event("change"));
  }
}

// What the server will answer, for the edits that the next key press may build on.
function foreseen(view, edit) {
  const { action, hand, start, end } = edit;
  if (action === "boxes" || action === "drop_boxes") {
    const others = view.labelled.filter((still) => still.frame !== edit.frame);
    return { ...view, labelled: action === "boxes" ? [...others, edit] : others };
  }
  if (action !== "tool" && action !== "confirm") return view;
  const checked = { ...view.checked, [hand]: overlaid(view.checked[hand], [start, end]) };
  const painted = action === "tool" && { [hand]: overlaid(view.segments[hand], [start, end, edit.tool]) };
  return { ...view, checked, segments: { ...view.segments, ...painted } };
}

function overlaid(stretches, added) {
  const before = stretches.filter(([start]) => start < added[0]).map(([a, b, tool]) => [a, Math.min(b, added[0]), tool]);
  const after = stretches.filter(([, end]) => end > added[1]).map(([a, b, tool]) => [Math.max(a, added[1]), b, tool]);
  const joined = [];
  for (const [start, end, tool] of [...before, added, ...after]) {
    const last = joined.at(-1);
    if (last && last[2] === tool && start - last[1] < 1e-4) last[1] = end;
    else joined.push([start, end, tool]);
  }
  return joined;
}
