// Calls the routes of ui/web/library.
import { request } from "../requests.js";
import { isShowing } from "./dom.js";

const GLANCE_MS = 100;
const NO_ANSWER = new Set([0, 401, 502, 503, 504]);

export const inUrl = encodeURIComponent;
export const get = (path, query = {}) => request(`api/${path}?${new URLSearchParams(query)}`);
export const post = (path, json = {}, options = {}) => request(`api/${path}`, { json, ...options });

// Whether the call may work when it is tried again.
export const wasUnanswered = (error) => NO_ANSWER.has(error.status);

// Runs `refresh` when `element` comes into sight, and then after each pause that it returns, in ms.
export function keepFresh(element, refresh, signal) {
  let due = 0;
  let running = false;
  let hurried = false;
  async function glance() {
    if (!isShowing(element)) due = 0;
    else if (!running && (hurried || performance.now() >= due)) {
      [running, hurried] = [true, false];
      try {
        const pause = await refresh();
        due = performance.now() + pause;
      } finally {
        running = false;
      }
    }
  }
  const timer = setInterval(glance, GLANCE_MS);
  signal?.addEventListener("abort", () => clearInterval(timer));
  glance();
  return () => {
    hurried = true;
    return glance();
  };
}
