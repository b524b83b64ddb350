// What the timeline editor and the box editor share: a key for each tool, and undo.
import { button, el, key, swatch } from "./dom.js";

export function toolButtons(session, choose, withUnknown) {
  const tools = [...session.view.tools, ...(withUnknown ? [session.tool(null)] : [])];
  return tools.map(({ name, title, colour }, index) => {
    const digit = name === null ? key("0") : index < 9 && key(String(index + 1));
    const content = [swatch(colour), el("bdi", {}, title), digit];
    return button(content, (event) => choose(name, event), { "data-key": `tool ${name}`, "data-tool": name ?? "" });
  });
}

// Null is the unknown tool, and undefined none. By the key's place, since Shift changes its sign.
export function pressedTool(session, event) {
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  if (digit === undefined || event.key.length > 1) return undefined;
  return digit === "0" ? null : session.view.tools[digit - 1]?.name;
}

export function undoByKey(session, event) {
  const action = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key.toLowerCase()];
  if (action) session.edit(action);
  return action;
}
