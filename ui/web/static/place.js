// Where the visitor is, kept in the address: #tab=recordings&recording=clip
// A reload, the back button, a bookmark and a plain link all lead to the same place.
const watchers = new Set();
const tellWatchers = () => watchers.forEach((watcher) => watcher(readPlace()));

addEventListener("hashchange", tellWatchers);

export function readPlace() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

// Replaces all keys, and leaves out those without a value.
// With `replace`, the back button gets no further step.
export function goTo(place, { replace = false } = {}) {
  const address = new URLSearchParams(Object.entries(place).filter(([, value]) => value != null));
  if (String(address) === String(new URLSearchParams(readPlace()))) return;
  history[replace ? "replaceState" : "pushState"](null, "", `#${address}`);
  tellWatchers();
}

// Calls `watcher` with the place after every change.
export function onPlace(watcher) {
  watchers.add(watcher);
}
