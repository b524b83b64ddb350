// The browser's camera. Its frames go to the server, and come back as any feed's do.
import { nowS } from "./connection.js";

const LONGEST_SIDE = 640;
const UNANSWERED_FRAMES = 3;
const STAMP_BYTES = 8;
const PROBLEMS = {
  NotAllowedError: "The browser was not allowed to use the camera. Allow it beside the address bar, and try again.",
  NotFoundError: "This computer has no camera.",
  NotReadableError: "The camera is in use by another program.",
};

export class Webcam {
  dropped = 0;
  unanswered = 0;
  #video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  #canvas = document.createElement("canvas");
  #stopped = false;

  constructor(connection) {
    this.connection = connection;
  }

  async start(deviceId, onEnded) {
    if (!navigator.mediaDevices) throw new Error("A browser shares its camera only over HTTPS, or with localhost.");
    const wanted = { width: 640, height: 480, frameRate: 30, deviceId: deviceId && { exact: deviceId } };
    const stream = await navigator.mediaDevices.getUserMedia({ video: wanted }).catch((error) => {
      throw new Error(PROBLEMS[error.name] ?? `The camera cannot be used: ${error.message}`);
    });
    [this.track] = stream.getVideoTracks();
    if (this.#stopped) return this.stop();
    this.track.onended = onEnded;
    this.#video.srcObject = stream;
    await this.#video.play();
    this.#capture();
  }

  stop() {
    this.#stopped = true;
    this.track?.stop();
  }

  #capture() {
    if (this.#stopped) return;
    const [video, canvas] = [this.#video, this.#canvas];
    video.requestVideoFrameCallback(() => this.#capture());
    if (!this.connection.isAlive || this.unanswered >= UNANSWERED_FRAMES) return void this.dropped++;
    const scale = Math.min(1, LONGEST_SIDE / Math.max(video.videoWidth, video.videoHeight));
    const [width, height] = [video.videoWidth, video.videoHeight].map((side) => Math.round(side * scale));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const takenAt = nowS();
    canvas.getContext("2d", { alpha: false, willReadFrequently: true }).drawImage(video, 0, 0, width, height);
    // toBlob waits for an idle moment, which a busy page does not have.
    const text = atob(canvas.toDataURL("image/jpeg", 0.85).split(",")[1]);
    const message = new Uint8Array(STAMP_BYTES + text.length);
    for (let index = 0; index < text.length; index++) message[STAMP_BYTES + index] = text.charCodeAt(index);
    new DataView(message.buffer).setFloat64(0, takenAt);
    this.unanswered++;
    this.connection.send(message);
  }
}
