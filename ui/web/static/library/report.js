// The view that shows the report of a recording, or of one of its cases.
import { goTo, readPlace } from "../place.js";
import { el, fillIfChanged, select } from "./dom.js";

export function reportView(session, signal) {
  const element = el("div.ts-stack", { id: "report" });
  session.watch(() => {
    const { cases, revision } = session.view;
    const only = cases.length === 1 ? 1 : null;
    const one = cases.find(({ number }) => number === Number(readPlace().case ?? only));
    const file = one ? `case-${one.number}.html` : "report.html";
    const options = [[0, "The whole recording"], ...cases.map(({ number, name }) => [number, name])];
    const onchange = ({ target }) => goTo({ ...readPlace(), case: target.value });
    fillIfChanged(element, [file, revision], () => [
      el(
        "div.ts-bar",
        {},
        cases.length > 0 && select(options, { value: one?.number ?? 0, onchange, "aria-label": "Report of" }),
        el("a", { href: `${session.files}/${file}`, download: "" }, "Download this report"),
      ),
      framed(`${session.files}/${file}?shown=${revision}`, "Report"),
    ]);
  }, signal);
  return element;
}

// A page of the server's as a part of this one: as tall as its content.
export function framed(src, title) {
  const frame = el("iframe.ts-report", { src, title, allow: "fullscreen" });
  frame.onload = () => {
    const { body } = frame.contentDocument;
    Object.assign(body.style, { maxWidth: "none", padding: "0", display: "flow-root" });
    body.parentElement.style.overflow = "hidden";
    body.addEventListener("click", (event) => {
      const address = event.target.closest("a")?.href;
      if (!address?.includes("#tab=")) return;
      event.preventDefault();
      location.hash = new URL(address).hash;
    });
    // A video's own limit is a share of the frame's height, which here follows from the video's.
    const fit = () => {
      for (const video of body.querySelectorAll("video")) video.style.maxHeight = `${Math.round(0.45 * innerHeight)}px`;
      frame.style.height = `${body.offsetHeight + 2}px`;
    };
    new ResizeObserver(() => requestAnimationFrame(fit)).observe(body);
  };
  return frame;
}
