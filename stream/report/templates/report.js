"use strict";
const { span, videoStart, tools, doubtful, segments } = JSON.parse(document.getElementById("data").textContent);
const video = document.querySelector("video");
const tip = document.getElementById("tip");
const overview = document.getElementById("timeline");
const closeUp = document.getElementById("close-up");
const shown = new Map([[overview, span]]);
let now = span[0];

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function clock(seconds) {
  const minutes = Math.floor(seconds / 60);
  const two = (value) => String(Math.floor(value % 60)).padStart(2, "0");
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes)}`}:${two(seconds)}`;
}

function moveCloseUp() {
  const length = Number(closeUp.dataset.length);
  const start = clamp(now - length / 2, span[0], span[1] - length);
  shown.set(closeUp, [start, start + length]);
  for (const lane of closeUp.querySelectorAll("svg")) lane.setAttribute("viewBox", `${start} 0 ${length} 1`);
  closeUp.querySelectorAll(".axis small").forEach((label, end) => {
    label.textContent = clock(start + end * length);
  });
}

function show(time) {
  now = clamp(time, ...span);
  const [from, to] = shown.get(closeUp) ?? [];
  if (closeUp && !(from <= now && now <= to)) moveCloseUp();
  for (const [chart, [start, end]] of shown) {
    chart.querySelector(".playhead").style.left = `${(100 * (now - start)) / (end - start)}%`;
  }
  overview.setAttribute("aria-valuenow", now.toFixed(1));
  overview.setAttribute("aria-valuetext", clock(now));
}

function seek(time) {
  show(time);
  if (video) video.currentTime = now - videoStart;
}

function timeAt(chart, event) {
  const [start, end] = shown.get(chart);
  const { left, width } = chart.getBoundingClientRect();
  return start + clamp((event.clientX - left) / width, 0, 1) * (end - start);
}

function describe(time, target) {
  const side = target.closest("[data-side]")?.dataset.side;
  const segment = segments[side]?.find(([start, end]) => start <= time && time < end);
  if (!segment) return `${clock(time)} ${target.dataset.event ?? ""}`;
  const [start, end, tool] = segment;
  const name = (tools[tool] ?? "unknown").replaceAll("_", " ");
  const inDoubt = doubtful.some(([hand, from, to]) => hand === side && from <= time && time < to);
  return `${clock(time)} · ${name} for ${(end - start).toFixed(1)} s from ${clock(start)}${inDoubt ? " · in doubt" : ""}`;
}

for (const chart of document.querySelectorAll(".chart")) {
  chart.addEventListener("click", (event) => seek(timeAt(chart, event)));
  chart.addEventListener("pointerleave", () => (tip.hidden = true));
  chart.addEventListener("pointermove", (event) => {
    tip.textContent = describe(timeAt(chart, event), event.target);
    tip.hidden = false;
    tip.style.left = `${clamp(event.clientX + 12, 0, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${event.clientY + 16}px`;
  });
}
overview.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step) seek(now + step * (event.shiftKey ? 10 : 1));
});
for (const link of document.querySelectorAll("a[data-time]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    seek(Number(link.dataset.time));
    overview.closest("section").scrollIntoView();
  });
}
if (video) {
  // A report that was sent on by itself has no video beside it.
  const withoutVideo = () => {
    video.style.display = "none";
    document.getElementById("no-video").hidden = false;
  };
  if (video.error) withoutVideo();
  video.addEventListener("error", withoutVideo);
  video.addEventListener("timeupdate", () => show(video.currentTime + videoStart));
}
addEventListener("beforeprint", () => (document.querySelector("details").open = true));
show(now);

// Other pages link to a moment as report.html#t=12.5.
function followAddress() {
  const time = Number(location.hash.match(/^#t=(-?[\d.]+)$/)?.[1]);
  if (Number.isNaN(time)) return;
  seek(time);
  overview.closest("section").scrollIntoView();
}
addEventListener("hashchange", followAddress);
followAddress();
