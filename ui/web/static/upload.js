// A drop zone. Files go up one by one, and Python hears of each as soon as it has arrived.
export function send(file, signal = new AbortController().signal, progress = () => {}) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("PUT", `uploads?${new URLSearchParams({ name: file.name })}`);
    request.responseType = "json";
    request.upload.onprogress = (event) => progress(event.loaded / event.total);
    request.onloadend = () => {
      if (request.status === 200) return resolve(request.response);
      const causes = { 0: "the connection was lost", 401: "reload the page and log in", 413: "too large for the proxy" };
      reject(new Error(request.response?.detail ?? causes[request.status] ?? `error ${request.status}`));
    };
    signal.onabort = () => request.abort();
    request.send(file);
  });
}

const size = (bytes) => (bytes < 1e9 ? `${bytes / 1e6} MB` : `${bytes / 1e9} GB`);
const warnOfLeaving = (event) => event.preventDefault();

export function mount(element, report) {
  const [zone, input, sending, problems] = [".ts-drop", "input", ".ts-sending", ".ts-problems"].map(
    (selector) => element.querySelector(selector),
  );
  const waiting = [];
  let stop = null;

  function complain(text) {
    const line = Object.assign(document.createElement("p"), { className: "ts-error", textContent: text });
    problems.append(line);
  }

  async function add(files) {
    waiting.push(...[...files].slice(0, input.multiple ? undefined : 1));
    input.value = "";
    if (stop) return;
    stop = new AbortController();
    problems.replaceChildren();
    addEventListener("beforeunload", warnOfLeaving);
    for (let first = true; waiting.length && !stop.signal.aborted; ) {
      const file = waiting.shift();
      sending.hidden = false;
      sending.querySelector("small").textContent =
        `Uploading ${file.name}${waiting.length ? ` and ${waiting.length} more` : ""}`;
      try {
        if (file.size > input.dataset.limit) throw new Error(`larger than the limit of ${size(input.dataset.limit)}`);
        const upload = await send(file, stop.signal, (share) => (sending.querySelector("progress").value = share));
        await report({ upload, first, name: file.name, waiting: waiting.map(({ name }) => name) });
        first = false;
      } catch (error) {
        if (!stop.signal.aborted) complain(`${file.name}: ${error.message}`);
      }
    }
    removeEventListener("beforeunload", warnOfLeaving);
    [waiting.length, stop, sending.hidden] = [0, null, true];
  }

  input.addEventListener("change", () => add(input.files));
  sending.querySelector("button").addEventListener("click", () => stop?.abort());
  for (const name of ["dragover", "dragleave", "drop"]) {
    zone.addEventListener(name, (event) => {
      event.preventDefault();
      zone.classList.toggle("ts-over", name === "dragover");
      if (name === "drop") add(event.dataTransfer.files);
    });
  }
  zone.dataset.ready = "";
}
