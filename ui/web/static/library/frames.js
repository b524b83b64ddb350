// Each frame's time and boxes, fetched a few seconds at a time.
import { get } from "./server.js";
import { clamp, indexAt } from "./times.js";

const WINDOW_S = 20;
const MAX_WINDOWS = 12;
const MAX_GUESSES = 8;

// A frame is [time, number, left hand, right hand]; a hand is null or [x1, y1, x2, y2, seen].
export class Frames {
  #windows = new Map();
  #revision;

  constructor(session, arrived) {
    Object.assign(this, { session, arrived });
  }

  // What is at hand now; `arrived` is called when there is more.
  at(time) {
    const { frames } = this.#window(time);
    this.#window(Math.min(time + WINDOW_S / 4, this.session.view.end));
    return frames[Math.max(0, indexAt(frames, time))] ?? null;
  }

  // The start of the frame that lies `steps` frames from the one at `time`.
  async step(time, steps) {
    const frames = await this.#window(time).loaded;
    const index = indexAt(frames, time);
    return frames[index + steps]?.[0] ?? time + steps / this.session.view.fps;
  }

  async timeOf(number) {
    const { start, end, fps } = this.session.view;
    let time = start;
    // Frame rates vary, so each guess is corrected by what lies there.
    for (let guess = 0; guess < MAX_GUESSES; guess += 1) {
      const frames = await this.#window(time).loaded;
      const near = frames[Math.max(0, indexAt(frames, number, (frame) => frame[1]))];
      if (!near || (frames[0][1] <= number && number <= frames.at(-1)[1])) return near?.[0] ?? time;
      time = clamp(near[0] + (number - near[1]) / fps, start, end);
    }
    return time;
  }

  #window(time) {
    const { revision } = this.session.view;
    if (revision !== this.#revision) this.#windows.forEach((window) => (window.stale = true));
    this.#revision = revision;
    const number = Math.floor(time / WINDOW_S);
    const window = this.#windows.get(number) ?? { frames: [], stale: true };
    this.#windows.delete(number);
    this.#windows.set(number, window);
    if (this.#windows.size > MAX_WINDOWS) this.#windows.delete(this.#windows.keys().next().value);
    if (window.stale) {
      window.stale = false;
      const loading = this.#load(window, number);
      // An edit moves no frame in time, so stepping need not wait for the new boxes.
      if (!window.frames.length) window.loaded = loading;
      else loading.then(() => (window.loaded = loading));
    }
    return window;
  }

  async #load(window, number) {
    const span = { start: number * WINDOW_S - 1, end: (number + 1) * WINDOW_S + 1 };
    try {
      window.frames = await get(`${this.session.path}/frames`, span);
      this.arrived();
    } catch {
      setTimeout(() => (window.stale = true), 1000); // The session says that the connection is lost.
    }
    return window.frames;
  }
}
