// Paints the timeline: a lane for the cases and one for each hand, over the times in `shown`.
import { HANDS, inkOn, surface } from "./overlay.js";
import { clock, indexAt } from "./times.js";

// Top and height, in the page's pixels.
export const LANES = { axis: [0, 18], cases: [20, 20], left: [44, 36], right: [84, 36] };
const MARGIN = 5;
const STEPS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 14400];

export function paintLanes(canvas, session, selection, shown, dragged) {
  const { view } = session;
  const { pen, width } = surface(canvas);
  const style = getComputedStyle(canvas);
  const colour = (name) => style.getPropertyValue(name);
  const x = (time) => ((time - shown[0]) / (shown[1] - shown[0])) * width;
  const visible = (stretches) => stretches.slice(Math.max(0, indexAt(stretches, shown[0])), indexAt(stretches, shown[1]) + 1);

  function bar([start, end], top, height, fill, text = "", ink = "") {
    const [left, right] = [Math.max(x(start), -2), Math.min(x(end), width + 2)];
    if (right < left) return;
    pen.fillStyle = fill;
    pen.fillRect(left, top, Math.max(right - left, 1), height);
    if (!text || right - left < 30 || right - left < pen.measureText(text).width + 12) return;
    pen.fillStyle = ink || inkOn(fill);
    pen.fillText(text, Math.max(left, 0) + 6, top + height / 2 + 1);
  }

  const step = STEPS_S.find((step) => x(shown[0] + step) > 70) ?? STEPS_S.at(-1);
  pen.font = "11px system-ui, sans-serif";
  pen.fillStyle = colour("--body-text-color-subdued");
  for (let tick = Math.ceil(shown[0] / step); tick * step < shown[1]; tick += 1) {
    pen.fillRect(x(tick * step), 3, 1, 14);
    pen.fillText(clock(tick * step, step < 1 ? 1 : 0), x(tick * step) + 4, 10);
  }

  pen.font = "600 12px system-ui, sans-serif";
  for (const { start, end, name } of view.cases) {
    bar([start, end], ...LANES.cases, colour("--ts-tint"), name, colour("--body-text-color"));
    pen.fillStyle = colour("--ts-accent");
    for (const edge of [x(start), x(end) - 2]) pen.fillRect(edge, LANES.cases[0], 2, LANES.cases[1]);
  }
  for (const { start, end } of view.events) bar([start, end], 16, 3, colour("--ts-alarm"));
  pen.fillStyle = colour("--ts-note");
  for (const { time } of view.notes) pen.fill(new Path2D(`M${x(time) - 5} ${LANES.cases[0]}h10l-5 9z`));

  for (const hand of HANDS) {
    const [top, height] = LANES[hand];
    const [inner, under] = [[top, height - MARGIN - 1], [top + height - MARGIN, MARGIN - 1]];
    bar([view.start, view.end], ...inner, colour("--background-fill-secondary"));
    for (const segment of visible(view.segments[hand])) {
      const tool = session.tool(segment[2]);
      bar(segment, ...inner, tool.colour, tool.title);
    }
    if (dragged?.hand === hand) bar(dragged.span, ...inner, session.tool(dragged.tool).colour);
    for (const doubt of view.doubtful) if (doubt.hand === hand) bar([doubt.start, doubt.end], ...under, colour("--ts-doubt"));
    for (const stretch of visible(view.checked[hand])) bar(stretch, ...under, colour("--body-text-color"));
    pen.fillStyle = colour("--block-background-fill");
    for (const cut of selection.cuts[hand]) pen.fillRect(x(cut) - 1, top, 2, inner[1]);
  }
  if (dragged?.hand === "cases") bar(dragged.span, ...LANES.cases, `${colour("--ts-accent")}55`);

  const { span, hand } = selection;
  if (span && !dragged) {
    Object.assign(pen, { strokeStyle: colour("--body-text-color"), lineWidth: 2 });
    pen.strokeRect(x(span[0]), LANES[hand][0], x(span[1]) - x(span[0]), LANES[hand][1] - MARGIN - 1);
  }
}

// The whole recording, small, with the part that is shown.
export function paintOverview(canvas, session, shown) {
  const { start, end, segments, doubtful } = session.view;
  const { pen, width, height } = surface(canvas);
  const style = getComputedStyle(canvas);
  const x = (time) => ((time - start) / (end - start)) * width;
  HANDS.forEach((hand, row) => {
    for (const [from, to, tool] of segments[hand]) {
      pen.fillStyle = session.tool(tool).colour;
      pen.fillRect(x(from), 2 + 5 * row, x(to) - x(from), 5);
    }
  });
  pen.fillStyle = style.getPropertyValue("--ts-doubt");
  for (const doubt of doubtful) pen.fillRect(x(doubt.start), 13, Math.max(1, x(doubt.end) - x(doubt.start)), 2);
  Object.assign(pen, { strokeStyle: style.getPropertyValue("--body-text-color"), lineWidth: 2 });
  pen.strokeRect(x(shown[0]), 1, Math.max(3, x(shown[1]) - x(shown[0])), height - 2);
}
