// What the page knows of one feed, and its tile on the wall.
import { STALE_S, nowS } from "./connection.js";
import { blank, describe, paint } from "./paint.js";
import { setText } from "./views.js";

export const WEBCAM = "";
// The states in which a feed's picture is shown.
export const PICTURED = ["live", "still picture"];

export function showState(node, state) {
  setText(node, state);
  node.dataset.state = state;
}

export class Feed {
  // As the server last gave it.
  status = { state: "connecting" };
  // When the newest frame that has come was taken.
  frameAt = -Infinity;

  constructor(name, tile = null) {
    Object.assign(this, { name, tile });
  }

  // "live" takes both the server's word and a recent frame.
  stateWhile(connected) {
    if (!connected) return "no connection";
    const late = PICTURED.includes(this.status.state) && nowS() - this.frameAt > STALE_S;
    if (!late) return this.status.state;
    return this.frameAt === -Infinity ? "connecting" : "no picture";
  }

  drawTile(picture, hands) {
    if (!this.tile) return;
    paint(this.tile.querySelector("canvas"), picture, hands);
    setText(this.tile.querySelector("small"), describe(hands));
  }

  refreshTile(state) {
    if (!this.tile) return;
    showState(this.tile.querySelector(".ts-state"), state);
    const { alerts = [], in_case: inCase } = state === "live" ? this.status : {};
    setText(this.tile.querySelector(".ts-badge"), [...(inCase ? ["Case running"] : []), ...alerts].join(" · "));
    const caption = this.tile.querySelector("small");
    if (PICTURED.includes(state) || !caption.textContent) return;
    setText(caption, "");
    blank(this.tile.querySelector("canvas"));
  }
}
