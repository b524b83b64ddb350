// What all tabs share: the open tab in the address, and a watch on the server and the login.
import { goTo, onPlace, readPlace } from "./place.js";
import { request } from "./requests.js";

const ASK_EVERY_MS = 1500;
const ANSWER_WITHIN_MS = 5000;

function keepTabInAddress(bar) {
  const tabs = () => [...bar.querySelectorAll("[role=tab]")];
  const nameOf = (tab) => tab.textContent.trim().toLowerCase();
  const wanted = () => tabs().find((tab) => nameOf(tab) === readPlace().tab) ?? tabs()[0];
  let named = readPlace().tab;
  // Other keys change all the time, perhaps while a click on a tab is on its way to the address.
  onPlace(({ tab }) => {
    if (tab !== named) wanted().click();
    named = tab;
  });
  new MutationObserver(() => {
    const open = tabs().find((tab) => tab.ariaSelected === "true");
    if (!open) return;
    if (open !== wanted()) goTo({ ...readPlace(), tab: nameOf(open) });
    document.title = `${open.textContent.trim()} · toolsight`;
  }).observe(bar, { subtree: true, attributeFilter: ["aria-selected"] });
  wanted().click();
}

// A page is built for one run of the server. For another, or without a login, it loads anew.
async function watchServer(run, banner) {
  let leaving = false;
  const leave = () => {
    if (leaving) return;
    leaving = true;
    // Hidden first: that is what makes the Live tab release the camera.
    document.body.style.display = "none";
    dispatchEvent(new Event("toolsight:leaving"));
    location.reload();
  };
  addEventListener("toolsight:logged-out", leave);
  while (true) {
    try {
      if (!document.hidden && (await request("run", { timeoutMs: ANSWER_WITHIN_MS })) !== run) leave();
      banner.hidden = true;
    } catch {
      banner.hidden = false;
    }
    await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MS));
  }
}

export async function mount(element) {
  watchServer(element.querySelector("[data-run]").dataset.run, element.querySelector(".ts-offline"));
  while (!document.querySelector("#tabs [role=tab]")) await new Promise(requestAnimationFrame);
  keepTabInAddress(document.querySelector("#tabs [role=tablist]"));
}
