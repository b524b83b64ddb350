// Draws a frame with its boxes, and keeps a view's tool names and rolling timeline.
const SIDES = ["Left", "Right"];
const TIMELINE_S = 20;
const LONGEST_STEP_S = 0.5;
const REMARKS = { detected: "", imputed: "· estimated", absent: "· not seen" };

export function setText(node, text) {
  if (node.textContent !== String(text)) node.textContent = text;
}

function isLight(colour) {
  const [red, green, blue] = colour.match(/\w\w/g).map((pair) => parseInt(pair, 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 150;
}

export function paint(canvas, picture, hands, tools) {
  const { width, height } = picture;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d", { alpha: false });
  pen.drawImage(picture, 0, 0);
  const unit = Math.max(width, height) / 320;
  pen.font = `600 ${Math.round(8.5 * unit)}px system-ui, sans-serif`;
  pen.lineWidth = 1.5 * unit;
  hands.forEach(({ tool, box, source }, side) => {
    if (!box) return;
    const [x1, y1, x2, y2] = box.map((edge, axis) => edge * (axis % 2 ? height : width));
    const { title, colour } = tools[tool];
    pen.strokeStyle = pen.fillStyle = colour;
    pen.setLineDash(source === "detected" ? [] : [5 * unit, 4 * unit]);
    pen.strokeRect(x1, y1, x2 - x1, y2 - y1);
    const text = `${SIDES[side]}: ${title}`;
    const length = pen.measureText(text).width + 6 * unit;
    const [x, y] = [Math.max(0, Math.min(x1 - 0.75 * unit, width - length)), Math.max(0, y1 - 12 * unit)];
    pen.fillRect(x, y, length, 12 * unit);
    pen.fillStyle = isLight(colour) ? "#000" : "#fff";
    pen.fillText(text, x + 3 * unit, y + 9 * unit);
  });
}

export function describe(hands, tools) {
  return hands.map((hand, side) => `${SIDES[side]}: ${tools[hand.tool].title}`).join(" · ");
}

export class View {
  #runs = [[], []];
  #last = null;

  constructor(element, tools) {
    this.tools = tools;
    this.canvas = element.querySelector(".ts-screen canvas");
    this.veil = element.querySelector(".ts-screen p");
    this.rows = [...element.querySelectorAll(".ts-hand")];
  }

  show({ picture, frame, time, hands }) {
    paint(this.canvas, picture, hands, this.tools);
    this.canvas.dataset.frame = frame;
    this.cover("");
    hands.forEach(({ tool }, side) => {
      const run = this.#runs[side].at(-1);
      const joined = run && time - run.end < LONGEST_STEP_S;
      if (joined) run.end = time;
      if (!joined || run.tool !== tool) this.#runs[side].push({ tool, start: time, end: time });
    });
    const names = hands.map((hand) => hand.tool + hand.source).join();
    // The timeline moves by a pixel in several frames.
    if (names === this.#last?.names && time - this.#last.time < 0.2) return;
    this.#last = { names, time };
    hands.forEach((hand, side) => this.#showHand(side, hand, time));
  }

  cover(text) {
    setText(this.veil, text);
  }

  clear() {
    [this.#runs, this.#last] = [[[], []], null];
    this.canvas.width += 0;
    this.rows.forEach((_, side) => this.#showHand(side, null, 0));
  }

  #showHand(side, hand, now) {
    const row = this.rows[side];
    const { title, colour } = this.tools[hand?.tool] ?? { title: "–", colour: "transparent" };
    setText(row.querySelector("output"), title);
    setText(row.querySelector("span"), REMARKS[hand?.source] ?? "");
    row.querySelector("i").style.background = colour;
    const lane = row.querySelector("canvas");
    const pen = lane.getContext("2d");
    const x = (time) => Math.round(lane.width * (1 - (now - time) / TIMELINE_S));
    this.#runs[side] = this.#runs[side].filter((run) => x(run.end) > 0);
    pen.clearRect(0, 0, lane.width, 1);
    for (const { tool, start, end } of this.#runs[side]) {
      pen.fillStyle = this.tools[tool].colour;
      pen.fillRect(x(start), 0, x(end) - x(start), 1);
    }
  }
}

// Both views of one feed. Pictures wait here until their look-ahead states have come.
export class Stage {
  #held = [];

  constructor(root, tools) {
    [this.causal, this.ahead] = [...root.querySelectorAll(".ts-view")].map((view) => new View(view, tools));
  }

  add({ frame, time, states }, picture, delay) {
    if (time <= this.#held.at(-1)?.time) this.clear();
    this.causal.show({ picture, frame, time, hands: states[0].at(-1).hands });
    this.#held.push({ picture, frame, time });
    for (const state of states[delay] ?? []) {
      const held = this.#held.find((candidate) => candidate.frame === state.frame);
      if (held) held.hands = state.hands;
    }
    const due = this.#held.filter((held) => held.time <= time - delay);
    const newest = due.findLast((held) => held.hands);
    if (newest) this.ahead.show(newest);
    this.#release(due.length);
  }

  // A new delay starts a new smoother, which knows nothing of the pictures that wait.
  restartLookAhead() {
    this.#release(this.#held.length);
    this.ahead.cover("Looking ahead…");
  }

  cover(text) {
    for (const view of [this.causal, this.ahead]) view.cover(text);
  }

  clear() {
    this.causal.clear();
    this.ahead.clear();
    this.restartLookAhead();
  }

  #release(count) {
    for (const { picture } of this.#held.splice(0, count)) picture.close();
  }
}
