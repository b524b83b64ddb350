// Times as people read and type them.
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function clock(seconds, decimals = 0) {
  const scale = 10 ** decimals;
  const rounded = Math.round(seconds * scale) / scale;
  const [hours, minutes] = [Math.floor(rounded / 3600), Math.floor(rounded / 60) % 60];
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

// `90`, `1:30` or `0:01:30,5`; NaN for anything else.
export function parseTime(text) {
  const plain = text.trim().replace(",", ".");
  if (!/^(\d+:){0,2}\d+(\.\d*)?$/.test(plain)) return NaN;
  return plain.split(":").reduce((sum, part) => 60 * sum + Number(part), 0);
}

// The index of the last of the sorted `items` whose time is at most `time`, or -1.
export function indexAt(items, time, timeOf = (item) => item[0]) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(items[middle]) <= time + 1e-4) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
