// Makes the report part of the page: as tall as its content, and in the page's theme.
export function mount(element) {
  const fit = (frame) => {
    const body = frame.contentDocument?.body;
    if (!body?.querySelector("#timeline")) return;
    Object.assign(body.style, { maxWidth: "none", padding: "0", display: "flow-root" });
    body.parentElement.style.overflow = "hidden";
    // The video comes first here, so that it shows without scrolling.
    body.querySelector(".kind")?.remove();
    body.querySelector("header").style.cssText = "display:flex; flex-wrap:wrap; align-items:baseline; gap:0 1rem; margin-bottom:0.6rem";
    body.querySelector("h1").style.fontSize = "1.2rem";
    const tiles = body.querySelector(".tiles");
    tiles.style.marginTop = "1rem";
    const timeline = body.querySelector("#timeline").closest("section");
    timeline.after(tiles);
    timeline.querySelector("h2").remove();
    const video = body.querySelector("video");
    // Its own limit is a share of the frame's height, which here follows from the video's.
    new ResizeObserver(() =>
      requestAnimationFrame(() => {
        if (video) video.style.maxHeight = `${Math.round(0.4 * innerHeight)}px`;
        frame.style.height = `${body.offsetHeight + 2}px`;
      }),
    ).observe(body);
  };
  element.addEventListener("load", (event) => fit(event.target), true);
  element.querySelectorAll("iframe").forEach(fit);
}
