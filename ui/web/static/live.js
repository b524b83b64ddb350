// The Live tab: one feed or the webcam in two views, under a wall of all feeds.
import { Connection } from "./connection.js";
import { Stage, describe, paint, setText } from "./views.js";
import { Webcam } from "./webcam.js";

const RATE_WINDOW_MS = 2000;
const STALLED_MS = 700;
const PACED_BACKLOG = 2;

export function mount(element) {
  const root = element.querySelector(".ts-live");
  const find = (selector) => root.querySelector(selector);
  const tools = JSON.parse(root.dataset.tools);
  const tiles = [...root.querySelectorAll(".ts-tile")];
  const [slider, mirror, cameras, button] = [".ts-delay input", ".ts-mirror", ".ts-cameras", ".ts-webcam"].map(find);
  const stage = new Stage(root, tools);
  let [focus, webcam, drawnAt] = [0, null, []];
  let [drawing, refreshed, backlog] = [Promise.resolve(), null, 0];

  function show(field, text) {
    const node = find(`[data-show=${field}]`);
    setText(node, text ?? "–");
    node.hidden = text === "";
  }

  function showState(node, state) {
    setText(node, state);
    node.dataset.state = state;
  }

  function sendWish() {
    const feeds = webcam && tiles.length < 2 ? [] : [...tiles.keys()];
    const [delay, mirrored] = [slider.valueAsNumber, mirror.firstElementChild.checked];
    setText(find(".ts-delay output"), `${delay} s`);
    connection.send({ view_request: { feeds, focus: webcam ? null : focus, delay, mirror: mirrored } });
  }

  function putOnStage(feed, camera = null) {
    webcam?.stop();
    [focus, webcam, drawnAt] = [feed, camera, []];
    tiles.forEach((tile, number) => (tile.ariaPressed = !webcam && number === focus));
    show("name", webcam ? "Your webcam" : tiles[focus].querySelector("bdi").textContent);
    setText(button, webcam ? "Stop the webcam" : "Use my webcam");
    [mirror.hidden, cameras.hidden] = [!webcam, true];
    stage.clear();
    sendWish();
  }

  async function startWebcam(deviceId) {
    const camera = new Webcam(connection);
    const fail = (message) => {
      if (webcam !== camera) return;
      putOnStage(focus);
      show("problem", message);
    };
    show("problem", "");
    putOnStage(focus, camera);
    stage.cover("Waiting for the camera…");
    try {
      await camera.start(deviceId, () => fail("The camera was disconnected."));
      const found = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput");
      cameras.replaceChildren(...found.map(({ label, deviceId: id }) => new Option(label, id)));
      cameras.value = camera.track.getSettings().deviceId;
      cameras.hidden = found.length < 2 || webcam !== camera;
    } catch (error) {
      fail(error.message);
    }
  }

  function showStatus(feeds) {
    feeds.forEach((feed, number) => showState(tiles[number].querySelector(".ts-state"), feed.state));
    drawnAt = drawnAt.filter((at) => at > performance.now() - RATE_WINDOW_MS);
    const own = webcam && { state: drawnAt.length ? "live" : "connecting", dropped: webcam.dropped, alerts: [] };
    const { state, reason, dropped, alerts, latency_ms: latencyMs = webcam.latencyMs } = own ?? feeds[focus];
    const flowing = drawnAt.length > 1;
    showState(find("[data-show=state]"), state);
    show("fps", flowing ? Math.round((1000 * (drawnAt.length - 1)) / (drawnAt.at(-1) - drawnAt[0])) : null);
    show("latency", flowing ? Math.round(latencyMs) : null);
    show("dropped", dropped);
    show("alerts", alerts.join(" · "));
    const stalled = !(drawnAt.at(-1) > performance.now() - STALLED_MS);
    if (!webcam && stalled && state !== "live") stage.cover(reason ? `${state}: ${reason}` : state);
  }

  function draw(header, picture, onStage) {
    const [tile, { hands }] = [tiles.length > 1 && tiles[header.feed], header.states[0].at(-1)];
    if (tile) {
      paint(tile.querySelector("canvas"), picture, hands, tools);
      setText(tile.querySelector("small"), describe(hands, tools));
    }
    if (!onStage) return picture.close();
    stage.add(header, picture, slider.valueAsNumber);
    drawnAt.push(performance.now());
  }

  function receive(header, jpeg) {
    if (header.status) return showStatus(header.status);
    const camera = header.feed === "webcam" ? webcam : null;
    const picture = jpeg.length ? createImageBitmap(new Blob([jpeg])) : camera?.take(header.frame);
    if (!picture) return;
    const isOnStage = () => (webcam ? camera === webcam : header.feed === focus);
    const staged = isOnStage();
    backlog += staged;
    // Pictures are decoded side by side, but drawn in order. Two that come at once are both
    // seen only if the second waits for the screen's next refresh.
    drawing = drawing
      .then(async () => {
        if (staged && backlog <= PACED_BACKLOG) await refreshed;
        draw(header, await picture, isOnStage());
        if (staged) refreshed = new Promise(requestAnimationFrame);
      })
      .catch(reportError)
      .finally(() => {
        backlog -= staged;
        if (!camera) connection.send({ drawn: header.feed });
      });
  }

  const connection = new Connection({
    onOpen: sendWish,
    onMessage: receive,
    onLost(reason) {
      webcam?.forget();
      for (const node of root.querySelectorAll(".ts-state")) showState(node, "no connection");
      stage.cover(reason || "No connection to the server. If it was restarted, reload the page.");
    },
  });

  // Out of sight, the page holds nothing: no connection, no pictures and no camera.
  function followVisibility() {
    if (root.offsetParent && !document.hidden) return connection.open();
    connection.close();
    putOnStage(focus);
  }

  tiles.forEach((tile, number) =>
    tile.addEventListener("click", () => {
      putOnStage(number);
      find(".ts-pair").scrollIntoView({ behavior: "smooth", block: "nearest" });
    }),
  );
  button.addEventListener("click", () => (webcam ? putOnStage(focus) : startWebcam()));
  cameras.addEventListener("change", () => startWebcam(cameras.value));
  mirror.addEventListener("change", sendWish);
  slider.addEventListener("input", () => {
    stage.restartLookAhead();
    sendWish();
  });
  document.addEventListener("visibilitychange", followVisibility);
  new ResizeObserver(followVisibility).observe(root);
  putOnStage(0);
}
