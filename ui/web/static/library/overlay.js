// Draws boxes on a canvas that lies over a picture.
import { clamp } from "./times.js";

export const HANDS = ["left", "right"];
export const title = (text) => text[0].toUpperCase() + text.slice(1);
const LABEL_HEIGHT = 20;

// Clears the canvas, and makes its units those of the page.
export function surface(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "600 12.5px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return { pen, width, height };
}

export function inkOn(colour) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 140 ? "#11151a" : "#fff";
}

// Between the picture's pixels and the canvas, in which `region` is fitted as `object-fit: contain` does.
export function fitting(canvas, [x1, y1, x2, y2]) {
  const scale = Math.min(canvas.clientWidth / (x2 - x1), canvas.clientHeight / (y2 - y1));
  const origin = [(canvas.clientWidth - scale * (x1 + x2)) / 2, (canvas.clientHeight - scale * (y1 + y2)) / 2];
  return {
    scale,
    toCanvas: (box) => box.map((edge, index) => origin[index % 2] + scale * edge),
    toPicture: (x, y) => [clamp((x - origin[0]) / scale, x1, x2), clamp((y - origin[1]) / scale, y1, y2)],
  };
}

// Each is { box, colour, text, dashed, filled, bold }, with `box` in the canvas's units.
export function drawBoxes({ pen, width, height }, boxes) {
  for (const { box, colour, dashed, filled, bold } of boxes) {
    const rectangle = [box[0], box[1], box[2] - box[0], box[3] - box[1]];
    Object.assign(pen, { strokeStyle: colour, fillStyle: "#000d", lineWidth: bold ? 3 : 2 });
    pen.setLineDash(dashed ? [6, 4] : []);
    if (filled) pen.fillRect(...rectangle);
    pen.strokeRect(...rectangle);
  }
  pen.setLineDash([]);
  const taken = [];
  for (const { box, colour, text } of boxes) {
    const length = pen.measureText(text).width + 12;
    const x = clamp(box[0] - 1, 0, width - length);
    const isFree = (y) => taken.every(([a, b, c]) => Math.abs(y - b) >= LABEL_HEIGHT || x >= c || x + length <= a);
    const places = [box[1] - LABEL_HEIGHT, box[1], box[3]].map((y) => clamp(y, 0, height - LABEL_HEIGHT));
    const y = places.find(isFree) ?? places[0] + LABEL_HEIGHT;
    taken.push([x, y, x + length]);
    pen.fillStyle = colour;
    pen.fillRect(x, y, length, LABEL_HEIGHT);
    pen.fillStyle = inkOn(colour);
    pen.fillText(text, x + 6, y + LABEL_HEIGHT / 2 + 1);
  }
}
