// The Live tab: one feed or the webcam in two views, under a wall of all feeds.
import { Connection, STALE_S, nowS } from "./connection.js";
import { Controls } from "./controls.js";
import { Feed, PICTURED, WEBCAM, showState } from "./feeds.js";
import { learnTools } from "./paint.js";
import { goTo, onPlace, readPlace } from "./place.js";
import { Stage, setText } from "./views.js";
import { Webcam } from "./webcam.js";

const REFRESH_MS = 200;
const RATE_WINDOW_S = 3;
const PACED_BACKLOG = 2;
const NO_HANDS = [{ tool: "" }, { tool: "" }];
const WHY_NOTHING = {
  "no connection": "No connection to the server",
  "no picture": "No picture is coming",
  connecting: "Connecting…",
  reconnecting: "The camera does not answer",
  frozen: "The camera's picture is frozen",
  black: "The camera's picture is black",
  hidden: "The picture is withheld",
  ended: "The feed has ended",
};

export function mount(element) {
  const root = element.querySelector(".ts-live");
  const find = (selector) => root.querySelector(selector);
  const tiles = [...root.querySelectorAll(".ts-tile")];
  const feeds = new Map(tiles.map((tile) => [tile.dataset.feed, new Feed(tile.dataset.feed, tiles.length > 1 && tile)]));
  const [slider, cameras, button] = [".ts-delay input", ".ts-cameras", ".ts-webcam"].map(find);
  const stage = new Stage(root);
  const controls = new Controls(root, (command) => {
    show("problem", "");
    connection.send({ command: { ...command, feed: focus.name } });
  });
  let [focus, webcam, drawnAt, refusal, wantedSince] = [null, null, [], "", 0];
  let [drawing, refreshed, backlog] = [Promise.resolve(), null, 0];

  function show(field, text) {
    const node = find(`[data-show=${field}]`);
    setText(node, text ?? "–");
    node.hidden = text === "";
  }

  function sendRequest() {
    const watched = [...(tiles.length > 1 ? feeds.keys() : []), focus.name];
    connection.send({ view_request: { feeds: watched, focus: focus.name, delay: slider.valueAsNumber } });
  }

  function putOnStage(feed, camera = null) {
    webcam?.stop();
    [focus, webcam, drawnAt] = [feed, camera, []];
    if (!feed.tile) feed.frameAt = -Infinity;
    for (const tile of tiles) tile.ariaPressed = tile.dataset.feed === feed.name;
    show("name", webcam ? "Your webcam" : feed.name);
    setText(button, webcam ? "Stop the webcam" : "Use my webcam");
    cameras.hidden = true;
    stage.forget();
    controls.reset();
    sendRequest();
    refresh();
  }

  function feedInAddress() {
    const name = readPlace().feed;
    const missing = name !== undefined && !feeds.has(name);
    // A wall display must not put another room in the place of its own.
    if (missing) return Object.assign(new Feed(name), { status: { state: "missing" } });
    return feeds.get(name) ?? feeds.values().next().value;
  }

  async function startWebcam(deviceId) {
    const camera = new Webcam(connection);
    const fail = (message) => {
      if (webcam !== camera) return;
      putOnStage(feedInAddress());
      show("problem", message);
    };
    show("problem", "");
    putOnStage(new Feed(WEBCAM), camera);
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

  const feedNamed = (name) => (name === focus.name ? focus : feeds.get(name));

  function stateOf(feed) {
    const starting = !connection.isAlive && nowS() < wantedSince + STALE_S;
    return starting ? "connecting" : feed.stateWhile(connection.isAlive);
  }

  // Runs by the clock, since a failure sends no message.
  function refresh() {
    for (const feed of feeds.values()) feed.refreshTile(stateOf(feed));
    const [state, { reason, latency_ms: latencyMs, dropped = 0 }] = [stateOf(focus), focus.status];
    showState(find("[data-show=state]"), state);
    if (state === "missing") stage.cover("This server has no feed of that name");
    else if (!PICTURED.includes(state)) stage.cover([WHY_NOTHING[state], connection.isAlive ? reason : refusal].filter(Boolean).join(": "));
    stage.drawTimelines();
    controls.show(connection.isAlive ? focus.status : null);
    drawnAt = state === "live" ? drawnAt.filter((at) => at > nowS() - RATE_WINDOW_S) : [];
    const flowing = drawnAt.length > 1;
    show("fps", flowing ? Math.round((drawnAt.length - 1) / (drawnAt.at(-1) - drawnAt[0])) : null);
    show("latency", flowing && latencyMs ? Math.round(latencyMs) : null);
    show("dropped", dropped + (webcam?.dropped ?? 0));
  }

  function draw(header, picture) {
    const feed = feedNamed(header.feed);
    if (feed) feed.frameAt = header.at;
    const state = feed && stateOf(feed);
    if (!PICTURED.includes(state)) return picture.close();
    // An empty bench looks the same as a camera that has hung, so the picture stays, without tools.
    const shown = state === "live" ? header : { ...header, hands: NO_HANDS };
    feed.drawTile(picture, shown.hands);
    if (feed !== focus) return picture.close();
    stage.add(shown, picture, state === "live");
    drawnAt.push(nowS());
  }

  function receiveFrame(header, jpeg) {
    const picture = createImageBitmap(new Blob([jpeg]));
    const staged = header.feed === focus.name;
    backlog += staged;
    // Pictures are decoded side by side, but drawn in order. Two that come at once are both
    // seen only if the second waits for the screen's next refresh.
    drawing = drawing
      .then(async () => {
        if (staged && backlog <= PACED_BACKLOG) await refreshed;
        draw(header, await picture);
        if (staged) refreshed = new Promise(requestAnimationFrame);
      })
      .catch(reportError)
      .finally(() => {
        backlog -= staged;
        connection.send({ drawn: header.feed });
      });
  }

  const connection = new Connection({
    onOpen() {
      if (webcam) webcam.unanswered = 0;
      controls.reopened();
      sendRequest();
    },
    onMessage(header, jpeg) {
      if (jpeg.length) return receiveFrame(header, jpeg);
      if (header.taken && webcam) webcam.unanswered = Math.max(0, webcam.unanswered - 1);
      if (header.done) controls.done();
      if (header.problem) show("problem", header.problem);
      if (!header.status) return;
      if (header.tools.length) learnTools(header.tools, find("[data-show=tools]"));
      for (const status of header.status) Object.assign(feedNamed(status.name) ?? {}, { status });
      refusal = "";
    },
    onClosed(reason) {
      if (reason === "logged out") dispatchEvent(new Event("toolsight:logged-out"));
      [refusal, wantedSince] = [reason, -Infinity];
      refresh();
    },
  });

  // Out of sight, the page holds nothing: no connection, no pictures and no camera.
  let timer = null;
  function followVisibility() {
    const visible = Boolean(root.offsetParent) && !document.hidden;
    if (visible === (timer !== null)) return;
    clearInterval(timer);
    [timer, wantedSince] = [visible ? setInterval(refresh, REFRESH_MS) : null, nowS()];
    for (const feed of feeds.values()) feed.frameAt = -Infinity;
    if (visible) return connection.open();
    connection.close();
    putOnStage(feedInAddress());
  }

  function followPlace() {
    const feed = feedInAddress();
    if (!webcam && feed.name !== focus?.name) putOnStage(feed);
  }

  function followSlider() {
    setText(find(".ts-delay output"), `${slider.valueAsNumber} s`);
    stage.setDelay(slider.valueAsNumber);
    sendRequest();
  }

  for (const tile of tiles) {
    tile.addEventListener("click", () => {
      goTo({ ...readPlace(), feed: tile.dataset.feed });
      if (webcam) putOnStage(feedInAddress());
      find(".ts-pair").scrollIntoView({ behavior: "smooth", block: "nearest" });
    });
  }
  button.addEventListener("click", () => (webcam ? putOnStage(feedInAddress()) : startWebcam()));
  cameras.addEventListener("change", () => startWebcam(cameras.value));
  slider.addEventListener("input", followSlider);
  slider.addEventListener("change", () => goTo({ ...readPlace(), delay: slider.value }, { replace: true }));
  document.addEventListener("visibilitychange", followVisibility);
  addEventListener("toolsight:leaving", followVisibility);
  new ResizeObserver(followVisibility).observe(root);
  onPlace(followPlace);
  slider.value = readPlace().delay ?? slider.value;
  followPlace();
  followSlider();
  for (const control of [...tiles, button, slider]) control.disabled = false;
  // A restart may list the feeds in another order.
  if (tiles.length > 1 && !readPlace().feed && root.offsetParent) goTo({ ...readPlace(), feed: focus.name }, { replace: true });
}
