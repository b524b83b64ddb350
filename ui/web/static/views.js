// The large views of one feed: the picture, each hand's tool, and a rolling timeline.
import { STALE_S, nowS } from "./connection.js";
import { blank, lookOf, paint } from "./paint.js";

const TIMELINE_S = 20;
const REMARKS = { imputed: "· estimated", absent: "· not seen" };

export function setText(node, text) {
  if (node.textContent !== String(text)) node.textContent = text;
}

class View {
  #runs = [[], []];
  #previous = null;
  #shownWidth = 0;

  constructor(element) {
    this.canvas = element.querySelector(".ts-screen canvas");
    this.veil = element.querySelector(".ts-screen > p");
    this.rows = [...element.querySelectorAll(".ts-hand")];
    new ResizeObserver(() => (this.#shownWidth = this.canvas.clientWidth)).observe(this.canvas);
  }

  show({ picture, frame, at, connection, hands }) {
    paint(this.canvas, picture, hands, this.#shownWidth);
    Object.assign(this.canvas.dataset, { frame, at });
    setText(this.veil, "");
    // However slow the camera, a tool lasts until its next frame, but not across an outage.
    const joined = this.#previous?.connection === connection && at - this.#previous.at < STALE_S;
    this.#previous = { connection, at };
    hands.forEach((hand, side) => {
      const run = this.#runs[side].at(-1);
      if (joined && run) run.end = at;
      if (!joined || run?.tool !== hand.tool) this.#runs[side].push({ tool: hand.tool, start: at, end: at });
      this.#showHand(side, hand);
    });
  }

  // Nothing is known now: `text` says why.
  cover(text) {
    setText(this.veil, text);
    if (!this.#previous) return;
    this.#previous = null;
    blank(this.canvas);
    this.rows.forEach((_, side) => this.#showHand(side, null));
  }

  forget() {
    this.#runs = [[], []];
  }

  // The timelines follow the clock, not the frames, so that time without frames is a gap.
  drawTimelines(endS) {
    this.rows.forEach((row, side) => {
      const lane = row.querySelector("canvas");
      const pen = lane.getContext("2d");
      const x = (time) => Math.round(lane.width * (1 - (endS - time) / TIMELINE_S));
      this.#runs[side] = this.#runs[side].filter((run) => x(run.end) > 0);
      pen.clearRect(0, 0, lane.width, 1);
      for (const { tool, start, end } of this.#runs[side].filter((run) => run.tool)) {
        pen.fillStyle = lookOf(tool).colour;
        pen.fillRect(x(start), 0, Math.max(1, x(end) - x(start)), 1);
      }
    });
  }

  #showHand(side, hand) {
    const row = this.rows[side];
    const shown = hand ? `${hand.tool} ${REMARKS[hand.source] ?? ""}` : "";
    if (row.dataset.shown === shown) return;
    row.dataset.shown = shown;
    const { title, colour } = lookOf(hand?.tool);
    setText(row.querySelector("output"), title);
    setText(row.querySelector("span"), REMARKS[hand?.source] ?? "");
    row.classList.toggle("ts-unknown", !hand?.tool);
    row.querySelector("i").style.background = colour;
  }
}

// Both views. Pictures wait here until their look-ahead states have come.
export class Stage {
  #held = [];
  #delay = 0;

  constructor(root) {
    [this.causal, this.ahead] = [...root.querySelectorAll(".ts-view")].map((view) => new View(view));
  }

  // It closes the picture. Without `looksAhead`, both views show it as it is.
  add({ frame, at, connection, hands, later }, picture, looksAhead) {
    if (frame <= this.#held.at(-1)?.frame) this.#release(this.#held.length);
    this.causal.show({ picture, frame, at, connection, hands });
    if (!looksAhead) {
      this.ahead.show({ picture, frame, at: at - this.#delay, connection, hands });
      this.#release(this.#held.length);
      return picture.close();
    }
    if (!this.ahead.canvas.dataset.frame) this.ahead.cover("Looking ahead…");
    this.#held.push({ picture, frame, at, connection });
    for (const state of later[this.#delay] ?? []) {
      const held = this.#held.find((candidate) => candidate.frame === state.frame);
      if (held) held.hands = state.hands;
    }
    const due = this.#held.filter((held) => held.at <= at - this.#delay);
    const newest = due.findLast((held) => held.hands);
    if (newest) this.ahead.show(newest);
    // A state may come a frame or so after its time.
    const overdue = due.filter((held) => held.at <= at - this.#delay - STALE_S).length;
    if (overdue && !newest) this.ahead.cover("Looking ahead…");
    this.#release(Math.max(overdue, due.indexOf(newest) + 1));
  }

  // Another look-ahead knows nothing of the pictures that wait.
  setDelay(delay) {
    this.#delay = delay;
    this.#release(this.#held.length);
    this.ahead.cover("Looking ahead…");
  }

  cover(text) {
    this.#release(this.#held.length);
    for (const view of [this.causal, this.ahead]) view.cover(text);
  }

  forget() {
    this.cover("");
    for (const view of [this.causal, this.ahead]) view.forget();
  }

  drawTimelines() {
    this.causal.drawTimelines(nowS());
    this.ahead.drawTimelines(nowS() - this.#delay);
  }

  #release(count) {
    for (const { picture } of this.#held.splice(0, count)) picture.close();
  }
}
