// The timeline under the pointer: seek, select, drag a boundary, zoom.
import { el } from "./dom.js";
import { LANES, paintLanes, paintOverview } from "./lanes.js";
import { HANDS, title } from "./overlay.js";
import { clamp, clock } from "./times.js";

const FIRST_LENGTH_S = 120;
const SHORTEST_S = 1;
const GRIP_PX = { mouse: 5, pen: 8, touch: 12 };

export class Timeline {
  #playhead = el("i.ts-playhead");
  #overview = el("canvas.ts-overview", { "aria-hidden": "true" });
  #labels = HANDS.map((hand) => el("button", { onclick: () => this.selection.chooseHand(hand) }, title(hand)));
  #dragged = null;
  #painted = "";
  #shown;
  canvas = el("canvas.ts-lanes", { tabIndex: 0, role: "slider", "aria-label": "Timeline" });

  constructor(session, player, selection, signal) {
    Object.assign(this, { session, player, selection });
    const names = el("div.ts-lane-names", {}, el("small", {}, "Cases"), this.#labels);
    const chart = el("div.ts-chart", {}, this.canvas, this.#playhead, this.#overview);
    this.element = el("div.ts-timeline", {}, names, chart);
    this.#show(player.time - FIRST_LENGTH_S / 4, FIRST_LENGTH_S);
    this.canvas.onpointerdown = (event) => this.#press(event);
    this.canvas.onpointermove = (event) => (this.canvas.style.cursor = this.#grip(event) ? "ew-resize" : "");
    this.canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    this.#overview.onpointerdown = (event) => follow(this.#overview, event, (moved) => this.#jump(moved), () => {});
    player.addEventListener("time", () => this.#follow());
    selection.addEventListener("change", () => this.#paint());
    session.watch(() => this.#paint(), signal);
    const sizes = new ResizeObserver(() => this.#paint());
    const themes = new MutationObserver(() => this.#paint());
    sizes.observe(this.canvas);
    themes.observe(document.body, { attributeFilter: ["class"] });
    signal.addEventListener("abort", () => [sizes.disconnect(), themes.disconnect()]);
  }

  zoom(factor, around = this.player.time) {
    const [start, end] = this.#shown;
    const length = Math.max(SHORTEST_S, (end - start) * factor);
    this.#show(around - ((around - start) / (end - start)) * length, length);
  }

  #show(from, wanted) {
    const { start, end } = this.session.view;
    const length = Math.min(wanted, end - start);
    const first = clamp(from, start, end - length);
    this.#shown = [first, first + length];
    this.#paint();
  }

  #follow() {
    const [[start, end], { time }] = [this.#shown, this.player];
    if (time < start - 1e-6 || time > end) this.#show(time - (end - start) / 4, end - start);
    else if (this.#painted !== String(this.selection.span)) this.#paint();
    else this.#placePlayhead();
  }

  #paint() {
    const { view } = this.session;
    this.#painted = String(this.selection.span);
    paintLanes(this.canvas, this.session, this.selection, this.#shown, this.#dragged);
    this.#overview.hidden = this.#shown[1] - this.#shown[0] > view.end - view.start - 1e-3;
    if (!this.#overview.hidden) paintOverview(this.#overview, this.session, this.#shown);
    this.#labels.forEach((label, index) => (label.ariaPressed = HANDS[index] === this.selection.hand));
    Object.assign(this.canvas, { ariaValueMin: view.start, ariaValueMax: view.end });
    this.canvas.dataset.shown = this.#shown;
    this.#placePlayhead();
  }

  #placePlayhead() {
    const [[start, end], { now }] = [this.#shown, this.player];
    this.#playhead.hidden = now < start - 1e-3 || now > end;
    this.#playhead.style.left = `${(100 * (now - start)) / (end - start)}%`;
    Object.assign(this.canvas, { ariaValueNow: now.toFixed(2), ariaValueText: clock(now, 1) });
  }

  #timeAt(event) {
    const [start, end] = this.#shown;
    return start + shareAcross(this.canvas, event) * (end - start);
  }

  #laneAt(event) {
    const y = event.clientY - this.canvas.getBoundingClientRect().top;
    return Object.keys(LANES).findLast((lane) => y >= LANES[lane][0] - 2) ?? "axis";
  }

  #secondsWithin(event) {
    return ((GRIP_PX[event.pointerType] ?? GRIP_PX.mouse) * (this.#shown[1] - this.#shown[0])) / this.canvas.clientWidth;
  }

  // The boundary under the pointer: how it looks while it is dragged, and what dropping it does.
  #grip(event) {
    const [time, lane, reach] = [this.#timeAt(event), this.#laneAt(event), this.#secondsWithin(event)];
    if (lane === "cases") {
      const edges = this.session.view.cases.flatMap((one) => ["start", "end"].map((edge) => [one, edge]));
      const [one, edge] = edges.find(([one, edge]) => Math.abs(one[edge] - time) < reach) ?? [];
      const trimmed = (to) => ({ start: one.start, end: one.end, [edge]: to });
      const look = (to) => ({ hand: lane, span: Object.values(trimmed(to)) });
      return one && { look, drop: (to) => this.session.edit("trim_case", { case: one.at, ...trimmed(to) }) };
    }
    const boundary = HANDS.includes(lane) && this.selection.nearestBoundary(time, lane);
    if (!boundary || Math.abs(boundary[0] - time) > reach) return null;
    const [from, before, after] = boundary;
    const look = (to) => ({ hand: lane, span: [Math.min(from, to), Math.max(from, to)], tool: to > from ? before : after });
    return { look, drop: (to) => this.selection.moveBoundary(boundary, to) };
  }

  #press(event) {
    const [from, lane, grip] = [this.#timeAt(event), this.#laneAt(event), this.#grip(event)];
    let moved = false;
    this.player.pause();
    if (HANDS.includes(lane)) this.selection.choose(lane);
    const move = (next) => {
      const to = this.#timeAt(next);
      moved ||= Math.abs(next.clientX - event.clientX) > 3;
      this.player.seek(to);
      if (moved && grip) this.#dragged = grip.look(to);
      else if (moved && HANDS.includes(lane)) this.selection.choose(lane, [Math.min(from, to), Math.max(from, to)]);
      this.#paint();
    };
    follow(this.canvas, event, move, (last) => {
      this.#dragged = null;
      if (last && moved && grip) grip.drop(this.#timeAt(last));
      this.#paint();
    });
  }

  #jump(event) {
    const { start, end } = this.session.view;
    const [time, length] = [start + shareAcross(this.#overview, event) * (end - start), this.#shown[1] - this.#shown[0]];
    this.#show(time - length / 2, length);
    this.player.seek(time);
  }

  #wheel(event) {
    const length = this.#shown[1] - this.#shown[0];
    if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(clamp(event.deltaY, -30, 30) / 100), this.#timeAt(event));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.#show(this.#shown[0] + (event.deltaX / this.canvas.clientWidth) * length, length);
    } else return;
    event.preventDefault();
  }
}

function shareAcross(element, event) {
  const { left, width } = element.getBoundingClientRect();
  return clamp((event.clientX - left) / width, 0, 1);
}

// Calls `move` from the press on, and then `finish`: with null if the browser took the gesture over.
export function follow(element, press, move, finish) {
  if (press.button) return;
  const gesture = new AbortController();
  const on = (name, listener) => element.addEventListener(name, listener, { signal: gesture.signal });
  element.setPointerCapture(press.pointerId);
  on("pointermove", move);
  on("pointerup", (event) => [gesture.abort(), finish(event)]);
  on("pointercancel", () => [gesture.abort(), finish(null)]);
  move(press);
}
