// The clean footage, with the boxes drawn over it, and the controls that move through it.
import { button, el, isShowing, select } from "./dom.js";
import { Frames } from "./frames.js";
import { HANDS, drawBoxes, fitting, surface, title } from "./overlay.js";
import { clamp, clock, indexAt, parseTime } from "./times.js";

// A player shows the frame before, when asked for the very moment at which one begins.
const INSIDE_FRAME_S = 0.004;
const SPEEDS = [0.25, 0.5, 1, 2, 4];
const PREFETCH_S = 15;

export class Player extends EventTarget {
  #video = el("video", { playsInline: true, preload: "auto" });
  #canvas = el("canvas", { role: "img", "aria-label": "The video, with a box around each hand" });
  #message = el("p");
  #piece = null;
  #prefetched = null;
  #playing = false;
  #moves = Promise.resolve();

  constructor(session, time, signal) {
    super();
    this.session = session;
    this.frames = new Frames(session, () => this.#show());
    this.screen = el("div.ts-stage", { onclick: () => this.toggle() }, this.#video, this.#canvas, this.#message);
    this.controls = this.#controls();
    this.#follow(signal);
    this.time = time;
    session.watch(() => (this.#playing ? this.#show() : this.seek(this.time)), signal);
  }

  // The start of the frame that shows.
  get now() {
    const [start] = this.frames.at(this.time) ?? [];
    return Math.abs(start - this.time) < 1 ? start : this.time;
  }

  get atEnd() {
    return this.time > this.session.view.last - 1e-4;
  }

  seek(time) {
    const { start, last, footage } = this.session.view;
    this.time = clamp(time, start, last);
    const piece = footage.find(({ start, end }) => start <= this.time + 1e-3 && this.time + 1e-3 < end) ?? null;
    if (piece?.url !== this.#piece?.url) this.#load(piece);
    if (!piece) this.#say(footage.length ? "No video was recorded at this time." : this.session.view.no_footage);
    const wanted = piece && this.time - piece.start + INSIDE_FRAME_S;
    if (piece && this.#video.readyState && Math.abs(this.#video.currentTime - wanted) > 1e-3) {
      this.#video.currentTime = wanted;
    }
    this.#show();
  }

  // A move may wait for frame times. A key that is pressed meanwhile acts where the move ends.
  whenStill(act) {
    this.#moves = this.#moves.then(act).catch(reportError);
  }

  async step(steps) {
    this.pause();
    this.seek(await this.frames.step(this.time, steps));
  }

  toggle() {
    if (this.#playing) return this.pause();
    if (this.atEnd) this.seek(0);
    if (!this.#piece) this.seek(this.session.view.footage.find(({ start }) => start > this.time)?.start ?? this.time);
    this.#playing = Boolean(this.#piece);
    if (this.#playing) this.#video.play().catch(() => {}); // Cut short by a pause or by another piece.
    this.#show();
  }

  pause() {
    if (!this.#playing) return;
    this.#playing = false;
    this.#video.pause();
    this.seek(this.now);
  }

  #load(piece) {
    this.#piece = piece;
    this.#say("Preparing the video…");
    if (piece) this.#video.src = `${this.session.files}/${piece.url}`;
    else this.#video.removeAttribute("src");
    this.#video.load();
  }

  #say(text) {
    this.#message.textContent = text;
  }

  #follow(signal) {
    const video = this.#video;
    const next = () => this.session.view.footage.find(({ start }) => start > this.#piece.start);
    video.onloadedmetadata = () => {
      this.seek(this.time);
      if (this.#playing) video.play().catch(() => {});
    };
    video.onloadeddata = () => this.#say("");
    video.onerror = () => this.#say("The video could not be loaded. The timeline can still be corrected.");
    video.onended = () => {
      if (next()) this.seek(next().start);
      else [this.pause(), this.seek(Math.min(this.#piece.end, this.session.view.last))];
    };
    const advance = (_, { mediaTime }) => {
      video.requestVideoFrameCallback(advance);
      if (!this.#playing || video.seeking || !this.#piece) return;
      this.time = Math.min(mediaTime + this.#piece.start + INSIDE_FRAME_S, this.session.view.last);
      this.#show();
      // The server makes a piece when it is first asked for.
      const url = this.#piece.end - this.time < PREFETCH_S && next()?.url;
      if (url && url !== this.#prefetched) fetch(`${this.session.files}/${(this.#prefetched = url)}`, { method: "HEAD" }).catch(() => {});
    };
    video.requestVideoFrameCallback(advance);
    const sizes = new ResizeObserver(() => (isShowing(this.screen) ? this.#show() : this.pause()));
    sizes.observe(this.screen);
    signal.addEventListener("abort", () => [sizes.disconnect(), this.#load(null)]);
  }

  #controls() {
    const jumpField = (label, timeOf) => {
      const input = el("input.ts-jump", { "aria-label": label, inputMode: "decimal", onfocus: () => input.select() });
      input.addEventListener("keydown", ({ key }) => {
        if (key !== "Enter" && key !== "Escape") return;
        const typed = key === "Enter" ? input.value : "";
        this.dispatchEvent(new Event("jumped"));
        this.whenStill(async () => {
          const time = await timeOf(typed);
          this.seek(Number.isNaN(time) ? this.time : time);
        });
      });
      return input;
    };
    this.timeField = jumpField("Time", parseTime);
    this.frameField = jumpField("Frame", (text) => (/^\s*\d+\s*$/.test(text) ? this.frames.timeOf(Number(text)) : NaN));
    this.playButton = button("Play", () => this.toggle(), { title: "Space", style: "min-width:4.6em" });
    const onchange = ({ target }) => (this.#video.playbackRate = this.#video.defaultPlaybackRate = target.value);
    return el(
      "div.ts-row",
      {},
      button("‹", () => this.step(-1), { "aria-label": "One frame back", title: "One frame back (←)" }),
      this.playButton,
      button("›", () => this.step(1), { "aria-label": "One frame on", title: "One frame on (→)" }),
      this.timeField,
      el("span.ts-row", {}, el("small", {}, "frame"), this.frameField),
      select(SPEEDS.map((speed) => [speed, `${speed}×`]), { value: 1, "aria-label": "Speed", onchange }),
    );
  }

  #show() {
    const { region, segments } = this.session.view;
    const frame = this.frames.at(this.time);
    const isNow = frame && Math.abs(frame[0] - this.time) < 1;
    const { toCanvas } = fitting(this.#canvas, region);
    const boxes = HANDS.flatMap((hand, index) => {
      const found = isNow && frame[2 + index];
      if (!found) return [];
      const tool = this.session.tool(segments[hand][indexAt(segments[hand], frame[0])]?.[2]);
      const text = `${title(hand)}: ${tool.title}`;
      return { box: toCanvas(found.slice(0, 4)), colour: tool.colour, text, dashed: !found[4] };
    });
    drawBoxes(surface(this.#canvas), boxes);
    this.#canvas.dataset.boxes = boxes.map(({ text }) => text).join("; ");
    this.playButton.textContent = this.#playing ? "Pause" : "Play";
    if (document.activeElement !== this.timeField) this.timeField.value = clock(this.now, 2);
    if (document.activeElement !== this.frameField) this.frameField.value = isNow ? frame[1] : "";
    this.dispatchEvent(new Event("time"));
  }
}
