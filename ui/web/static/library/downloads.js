// Downloads. A video is made only when it is asked for, so its link waits and shows how far that is.
import { el, menu } from "./dom.js";
import { inUrl, post } from "./server.js";
import { percent } from "./times.js";

const ASK_EVERY_MS = 400;

export function download(session, title, file) {
  const href = `${session.files}/${inUrl(file)}`;
  const link = el("a", { href, download: "" }, title);
  if (!file.endsWith(".mp4")) return link;
  link.onclick = async (event) => {
    event.preventDefault();
    event.stopPropagation();
    if (link.ariaBusy === "true") return;
    link.ariaBusy = true;
    try {
      for (let again = false; ; again = true) {
        const { ready, share } = await post(`${session.path}/prepare`, { file, again });
        if (ready) break;
        link.textContent = `${title}: preparing${share ? `, ${percent(share)}` : "…"}`;
        await new Promise((wake) => setTimeout(wake, ASK_EVERY_MS));
      }
      link.closest(".ts-menu")?.removeAttribute("open");
      el("a", { href, download: "" }).click();
    } catch (error) {
      session.complain(error.message);
    }
    [link.textContent, link.ariaBusy] = [title, false];
  };
  return link;
}

export function downloadMenu(session) {
  const group = ([heading, files]) => [
    el("small", {}, heading),
    Object.entries(files).map(([file, title]) => download(session, title, file)),
  ];
  return menu("Download", Object.entries(session.view.downloads).map(group));
}
