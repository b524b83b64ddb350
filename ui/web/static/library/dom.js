// Builds elements. Text only ever becomes text nodes, so that names and notes cannot become markup.
export function el(description, properties = {}, ...children) {
  const [tag, ...classes] = description.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  // Children first: a select can only take a value that one of its options has.
  fill(element, ...children);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined || value === null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.includes("-") || ["role", "list", "style"].includes(name)) element.setAttribute(name, value);
    else element[name] = value;
  }
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

// Drawing the same again would close an open menu and take the focus away.
export function fillIfChanged(element, data, build) {
  const text = JSON.stringify(data);
  if (element.shownFor === text) return;
  element.shownFor = text;
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(element, build());
  if (focused) element.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

export const button = (text, onclick, properties = {}) =>
  el("button.ts-button", { type: "button", onclick, ...properties }, text);
export const primary = (text, onclick, properties = {}) =>
  el("button.ts-button.ts-primary", { type: "button", onclick, ...properties }, text);
export const link = (text, onclick, properties = {}) =>
  el("button.ts-link", { type: "button", onclick, ...properties }, text);
export const named = (text) => el("bdi", {}, text);
export const key = (name) => el("kbd", { "aria-hidden": "true" }, name);
export const swatch = (colour) => el("i.ts-key", { style: `background:${colour}` });
export const problem = (text) => text && el("p.ts-error", { role: "alert" }, text);
export const remark = (text) => text && el("p.ts-note", {}, text);
export const remarks = (texts) => texts.length > 0 && el("div.ts-note.ts-remarks", {}, texts.map((text) => el("p", {}, text)));
export const field = (title, input) => el("label.ts-field", {}, el("small", {}, title), input);
export const tick = (title, properties) => el("label.ts-tick", {}, el("input", { type: "checkbox", ...properties }), title);

// `options` are [value, title] pairs.
export const select = (options, properties) =>
  el("select", properties, options.map(([value, title]) => el("option", { value }, title)));

export const empty = (title, ...text) => el("div.ts-card.ts-empty", {}, el("h2", {}, named(title)), el("p", {}, text));

export function progress(share) {
  return el("progress", { max: 1, value: share });
}

export function filePicker(title, properties, chosen) {
  const onchange = () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) chosen(files);
  };
  const input = el("input", { type: "file", onchange, ...properties });
  return el("label.ts-button.ts-picker", {}, input, title);
}

export function menu(title, ...items) {
  const element = el("details.ts-menu", {}, el("summary.ts-button", {}, title), el("div.ts-card", {}, items));
  element.addEventListener("keydown", (event) => event.key === "Escape" && (element.open = false));
  return element;
}

addEventListener("click", (event) => {
  if (!event.isTrusted) return; // The page clicks its own tabs whenever the address changes.
  for (const open of document.querySelectorAll(".ts-menu[open]")) {
    if (!open.contains(event.target) || event.target.closest("a")) open.open = false;
  }
});

export const isShowing = (element) => !document.hidden && element.offsetParent !== null;
export const isTyping = (event) =>
  Boolean(event.target.closest?.("textarea, select, input:not([type=checkbox], [type=file])"));

// Calls `handle` for keys that are pressed while `element` shows; it returns whether it used the key.
export function onKeys(element, signal, handle) {
  const listen = (event) => {
    const presses = [" ", "Enter"].includes(event.key) && event.target.closest?.("button, a, summary, input");
    if (!isShowing(element) || isTyping(event) || presses || event.altKey) return;
    if (handle(event)) event.preventDefault();
  };
  addEventListener("keydown", listen, { signal });
}
