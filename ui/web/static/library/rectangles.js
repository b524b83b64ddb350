// Rectangles on a still: drawn, moved and resized with the pointer or the arrow keys.
import { el } from "./dom.js";
import { drawBoxes, fitting, surface } from "./overlay.js";
import { follow } from "./timeline.js";
import { clamp } from "./times.js";

const GRIP_PX = { mouse: 8, pen: 10, touch: 18 };
const SMALLEST_PX = 8;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const CURSORS = { 0: "ew", 2: "ew", 1: "ns", 3: "ns", "0,1": "nwse", "2,3": "nwse", "0,3": "nesw", "1,2": "nesw" };

// An item is any object with a `box`, in the picture's pixels.
export class Rectangles {
  #canvas = el("canvas.ts-sketch", { tabIndex: 0, role: "application", "aria-label": "The picture, on which boxes are drawn" });
  #picture = el("img", { alt: "" });
  #message = el("p");
  #drawn = null;
  items = [];
  selected = null;
  isDragging = false;
  element = el("div.ts-stage", {}, this.#picture, this.#canvas, this.#message);

  // `look` styles an item, `add` gets each new box, and `changed` hears of moves and `chosen` of clicks.
  constructor(session, { look, add, changed, chosen }, signal) {
    Object.assign(this, { session, look, add, changed, chosen });
    this.#canvas.onpointerdown = (event) => this.#press(event);
    this.#canvas.onpointermove = (event) => {
      const { edges } = this.#grip(event) ?? {};
      this.#canvas.style.cursor = !edges ? "crosshair" : edges.length === 4 ? "move" : `${CURSORS[edges]}-resize`;
    };
    this.#canvas.onkeydown = (event) => this.#nudge(event);
    this.#canvas.onkeyup = ({ key }) => {
      if (!ARROWS[key] || !this.isDragging) return;
      this.isDragging = false;
      changed();
    };
    this.#picture.onload = () => this.say("");
    this.#picture.onerror = () => this.say("This frame could not be loaded.");
    const sizes = new ResizeObserver(() => this.paint());
    sizes.observe(this.element);
    signal.addEventListener("abort", () => sizes.disconnect());
  }

  show(time) {
    const address = stillAddress(this.session, time);
    if (this.#picture.getAttribute("src") === address) return;
    this.#picture.src = address;
    this.say("Loading…");
  }

  say(text) {
    this.#message.textContent = text;
  }

  focus() {
    this.#canvas.focus({ preventScroll: true });
  }

  // For those who draw without a pointer.
  get middle() {
    const [x1, y1, x2, y2] = this.session.view.region;
    return [(2 * x1 + x2) / 3, (2 * y1 + y2) / 3, (x1 + 2 * x2) / 3, (y1 + 2 * y2) / 3];
  }

  paint() {
    const { toCanvas } = this.#fitting;
    const target = surface(this.#canvas);
    const styled = this.items.map((item) => ({ ...this.look(item), box: toCanvas(item.box), bold: item === this.selected }));
    drawBoxes(target, styled);
    const [x1, y1, x2, y2] = toCanvas(this.#drawn ?? this.selected?.box ?? []);
    Object.assign(target.pen, { fillStyle: "#fff", strokeStyle: "#fff", lineWidth: 1.5 });
    if (this.#drawn) target.pen.strokeRect(x1, y1, x2 - x1, y2 - y1);
    for (const x of [x1, x2]) for (const y of [y1, y2]) target.pen.fillRect(x - 4, y - 4, 8, 8);
    this.#canvas.dataset.boxes = styled.map(({ text }) => text).join("; ");
  }

  get #fitting() {
    return fitting(this.#canvas, this.session.view.region);
  }

  #pointAt({ clientX, clientY }) {
    const { left, top } = this.#canvas.getBoundingClientRect();
    return this.#fitting.toPicture(clientX - left, clientY - top);
  }

  // The item under the pointer, and those of its edges that a drag would move.
  #grip(event) {
    const point = this.#pointAt(event);
    const reach = (GRIP_PX[event.pointerType] ?? GRIP_PX.mouse) / this.#fitting.scale;
    const area = ({ box }) => (box[2] - box[0]) * (box[3] - box[1]);
    const grips = this.items
      .filter(({ box }) => point.every((at, axis) => box[axis] - reach <= at && at <= box[axis + 2] + reach))
      .sort((a, b) => area(a) - area(b))
      .map((item) => {
        const near = [0, 1].map((axis) => [axis + 2, axis].find((edge) => Math.abs(item.box[edge] - point[axis]) <= reach));
        return { item, edges: near.filter((edge) => edge !== undefined).sort() };
      });
    const onEdge = grips.filter(({ edges }) => edges.length);
    const inside = grips.find(({ item }) => !this.look(item).hollow);
    return onEdge.find(({ item }) => item === this.selected) ?? onEdge[0] ?? (inside && { ...inside, edges: [0, 1, 2, 3] });
  }

  #press(event) {
    const [from, grip] = [this.#pointAt(event), this.#grip(event)];
    const before = grip?.item.box;
    if (grip) this.chosen((this.selected = grip.item));
    const move = (next) => {
      const to = this.#pointAt(next);
      this.isDragging = true;
      if (grip) grip.item.box = this.#moved(before, grip.edges, [to[0] - from[0], to[1] - from[1]]);
      else this.#drawn = [Math.min(from[0], to[0]), Math.min(from[1], to[1]), Math.max(from[0], to[0]), Math.max(from[1], to[1])];
      this.paint();
    };
    follow(this.#canvas, event, move, (last) => {
      const [drawn, least] = [this.#drawn, SMALLEST_PX / this.#fitting.scale];
      [this.#drawn, this.isDragging] = [null, false];
      if (grip && !last) grip.item.box = before;
      else if (grip && String(before) !== String(grip.item.box)) this.changed();
      else if (last && drawn && drawn[2] - drawn[0] > least && drawn[3] - drawn[1] > least) this.add(drawn);
      this.paint();
    });
  }

  #nudge(event) {
    if (!ARROWS[event.key] || !this.selected) return;
    event.preventDefault();
    const shift = ARROWS[event.key].map((step) => (4 * step) / this.#fitting.scale);
    this.selected.box = this.#moved(this.selected.box, event.shiftKey ? [2, 3] : [0, 1, 2, 3], shift);
    this.isDragging = true;
    this.paint();
  }

  #moved(box, edges, shift) {
    const { region } = this.session.view;
    const least = SMALLEST_PX / this.#fitting.scale;
    return box.map((at, edge) => {
      const axis = edge % 2;
      if (!edges.includes(edge)) return at;
      if (edges.length === 4) return at + clamp(shift[axis], region[axis] - box[axis], region[axis + 2] - box[axis + 2]);
      const [low, high] = edge < 2 ? [region[axis], box[axis + 2] - least] : [box[axis] + least, region[axis + 2]];
      return clamp(at + shift[axis], low, high);
    });
  }
}

export function stillAddress(session, time, width = 1280) {
  return `${session.files}/still.jpg?${new URLSearchParams({ time, width, look: session.view.look })}`;
}
