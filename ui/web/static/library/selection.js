// The part of one hand's timeline that the next action applies to, and those actions.
import { HANDS } from "./overlay.js";
import { indexAt } from "./times.js";

const SAME_S = 1e-3;

export class Selection extends EventTarget {
  hand = "left";
  #mark = null;
  #range = null;
  #cuts = { left: [], right: [] };

  constructor(session, player) {
    super();
    Object.assign(this, { session, player });
  }

  get cuts() {
    return this.#cuts;
  }

  // A marked range, or else the stretch under the playhead; null in an outage.
  get span() {
    if (this.#mark !== null) return [Math.min(this.#mark, this.#upToHere), Math.max(this.#mark, this.#upToHere)];
    const { now } = this.player;
    // A range that the playhead has left is out of mind, and often out of sight.
    if (this.#range && this.#range[0] - 1 <= now && now <= this.#range[1] + 1) return this.#range;
    const [start, end] = this.#segments[indexAt(this.#segments, now)] ?? [];
    if (!(now < end)) return null;
    const cuts = this.#cuts[this.hand];
    return [
      Math.max(start, ...cuts.filter((cut) => cut <= now + SAME_S)),
      Math.min(end, ...cuts.filter((cut) => cut > now + SAME_S)),
    ];
  }

  get tools() {
    const [start, end] = this.span ?? [];
    const within = this.#segments.filter(([a, b]) => b > start + SAME_S && a < end - SAME_S);
    return [...new Set(within.map(([, , tool]) => tool))];
  }

  get isMarking() {
    return this.#mark !== null;
  }

  choose(hand, range = null) {
    [this.hand, this.#range, this.#mark] = [hand, range, null];
    this.#changed();
  }

  chooseHand(hand) {
    this.hand = hand;
    this.#changed();
  }

  mark() {
    if (this.isMarking) return this.choose(this.hand, this.span);
    this.#mark = this.player.now;
    this.#changed();
  }

  // A cut lasts only on this page: two stretches with one tool are one, until a part gets another.
  split() {
    this.#cuts[this.hand].push(this.player.now);
    this.choose(this.hand);
  }

  setTool(tool, span = this.span) {
    this.#edit("tool", span, { hand: this.hand, tool });
  }

  // For labelling while watching: all since the last checked moment gets this tool.
  setToolUpToHere(tool) {
    const end = this.#upToHere;
    const checked = this.session.view.checked[this.hand].filter(([start]) => start < end - SAME_S);
    const start = checked.at(-1)?.[1] ?? this.session.view.start;
    if (start > end - SAME_S) this.session.complain("All up to here is checked already. Move the playhead on.");
    else this.setTool(tool, [start, end]);
  }

  confirm() {
    this.#edit("confirm", this.span, { hand: this.hand });
  }

  swap() {
    this.#edit("swap", this.span, {});
  }

  // Where the hand's tool changes, as [time, tool before, tool after].
  boundaries(hand = this.hand) {
    const segments = this.session.view.segments[hand];
    return segments.slice(1).flatMap(([start, , tool], index) => {
      const [, end, before] = segments[index];
      return start - end < SAME_S ? [[start, before, tool]] : [];
    });
  }

  nearestBoundary(time, hand = this.hand) {
    const nearer = (best, other) => (best && Math.abs(best[0] - time) <= Math.abs(other[0] - time) ? best : other);
    return this.boundaries(hand).reduce(nearer, null);
  }

  moveBoundary([from, before, after], to) {
    if (to > from) this.setTool(before, [from, to]);
    else this.setTool(after, [to, from]);
  }

  moveNearestBoundaryHere() {
    const boundary = this.nearestBoundary(this.player.now);
    if (boundary) this.moveBoundary(boundary, this.player.now);
  }

  toBoundary(direction) {
    const times = this.boundaries().map(([time]) => time);
    const { now } = this.player;
    const found = direction > 0 ? times.find((t) => t > now + SAME_S) : times.findLast((t) => t < now - SAME_S);
    this.player.seek(found ?? direction * Infinity);
    this.choose(this.hand);
  }

  toDoubt(direction) {
    const place = (start, hand) => start + HANDS.indexOf(hand) * SAME_S;
    const doubts = this.session.view.doubtful.toSorted((a, b) => place(a.start, a.hand) - place(b.start, b.hand));
    if (!doubts.length) return;
    const shown = this.#range && this.span === this.#range;
    const here = shown ? place(this.#range[0], this.hand) : this.player.now - direction * SAME_S;
    const found =
      direction > 0
        ? (doubts.find(({ start, hand }) => place(start, hand) > here) ?? doubts[0])
        : (doubts.findLast(({ start, hand }) => place(start, hand) < here) ?? doubts.at(-1));
    this.player.seek(found.start);
    this.choose(found.hand, [found.start, found.end]);
  }

  get #segments() {
    return this.session.view.segments[this.hand];
  }

  // The playhead cannot pass the last frame, so there it stands for the end.
  get #upToHere() {
    return this.player.atEnd ? this.session.view.end : this.player.now;
  }

  #edit(action, span, values) {
    if (!span || span[1] - span[0] < SAME_S) return;
    this.session.edit(action, { start: span[0], end: span[1], ...values });
    this.#cuts[this.hand] = this.#cuts[this.hand].filter((cut) => cut < span[0] - SAME_S || cut > span[1] + SAME_S);
    this.choose(this.hand);
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
