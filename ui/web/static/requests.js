// Calls to the app's own routes.
const TIMEOUT_MS = 30_000;

// Resolves to the answer's JSON, or null if it is empty. An error's message is fit to show.
export async function request(path, { method, json, timeoutMs = TIMEOUT_MS } = {}) {
  const sending = json !== undefined;
  let answer, text;
  try {
    answer = await fetch(new URL(path, document.baseURI), {
      method: method ?? (sending ? "POST" : "GET"),
      headers: sending ? { "Content-Type": "application/json" } : {},
      body: sending ? JSON.stringify(json) : undefined,
      cache: "no-store",
      signal: AbortSignal.timeout(timeoutMs),
    });
    text = await answer.text();
  } catch {
    throw Object.assign(new Error("No connection to the server."), { status: 0 });
  }
  const isJson = answer.headers.get("Content-Type")?.includes("json");
  const content = isJson && text ? JSON.parse(text) : null;
  if (answer.ok) return content;
  if (answer.status === 401) dispatchEvent(new Event("toolsight:logged-out"));
  const cause = typeof content?.detail === "string" ? content.detail : `The server answered with error ${answer.status}.`;
  throw Object.assign(new Error(cause), { status: answer.status, content });
}
