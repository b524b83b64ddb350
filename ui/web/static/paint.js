// A frame with its boxes, on a canvas.
const SIDES = ["Left", "Right"];
const UNKNOWN = { title: "unknown", colour: "#8a96a5" };
const MIN_LABEL_CSS_PIXELS = 11;

// By name: `title` and `colour`. Another model may bring more.
const tools = new Map();
export const lookOf = (tool) => tools.get(tool) ?? UNKNOWN;

export function learnTools(looks, legend) {
  const names = looks.map(({ name }) => name).join();
  if (legend.dataset.tools === names) return;
  legend.dataset.tools = names;
  legend.replaceChildren();
  for (const look of looks) {
    tools.set(look.name, look);
    const key = Object.assign(document.createElement("i"), { className: "ts-key" });
    key.style.background = look.colour;
    legend.appendChild(document.createElement("span")).append(key, look.title);
  }
}

export function describe(hands) {
  return hands.map((hand, side) => `${SIDES[side]}: ${lookOf(hand.tool).title}`).join("\n");
}

function isLight(colour) {
  const [red, green, blue] = colour.match(/\w\w/g).map((pair) => parseInt(pair, 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 150;
}

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

// Above its box; below it, or a line further on, if the other hand's label is there.
export function placeLabel([x1, y1, , y2], [width, height], picture, taken) {
  const x = Math.max(0, Math.min(x1, picture.width - width));
  const places = [y1 - height, y2, y1, y1 + height, y1 - 3 * height].map((y) => ({
    x,
    y: Math.max(0, Math.min(y, picture.height - height)),
    width,
    height,
  }));
  return places.find((place) => !taken.some((other) => overlap(place, other))) ?? places[0];
}

// `shownWidth` is the canvas's width on the page. Without it, the boxes get no labels.
export function paint(canvas, picture, hands, shownWidth = 0) {
  const { width, height } = picture;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d", { alpha: false });
  pen.drawImage(picture, 0, 0);
  const least = shownWidth ? (MIN_LABEL_CSS_PIXELS * width) / shownWidth / 8 : width / 160;
  const unit = Math.max(Math.max(width, height) / 340, least);
  const boxed = hands.flatMap(({ tool, box, source }, side) => {
    if (!box) return [];
    return { ...lookOf(tool), side, source, box: box.map((edge, axis) => edge * (axis % 2 ? height : width)) };
  });
  pen.lineWidth = 1.4 * unit;
  for (const { box, colour, source } of boxed) {
    pen.strokeStyle = colour;
    pen.setLineDash(source === "imputed" ? [5 * unit, 4 * unit] : []);
    pen.strokeRect(box[0], box[1], box[2] - box[0], box[3] - box[1]);
  }
  if (!shownWidth) return;
  pen.font = `600 ${Math.round(8 * unit)}px system-ui, sans-serif`;
  const labels = [];
  for (const { box, colour, side, title } of boxed) {
    const text = `${SIDES[side]}: ${title}`;
    const outer = box.with(0, box[0] - pen.lineWidth / 2);
    const label = placeLabel(outer, [pen.measureText(text).width + 6 * unit, 12 * unit], picture, labels);
    labels.push(label);
    pen.fillStyle = colour;
    pen.fillRect(label.x, label.y, label.width, label.height);
    pen.fillStyle = isLight(colour) ? "#000" : "#fff";
    pen.fillText(text, label.x + 3 * unit, label.y + 9 * unit);
  }
}

export function blank(canvas) {
  canvas.width += 0;
  delete canvas.dataset.frame;
  delete canvas.dataset.at;
}
