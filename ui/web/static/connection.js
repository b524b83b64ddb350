// The page's one WebSocket, which comes back by itself. ui/web/live/socket.py is its other end.
export const STALE_S = 2.5;
const ASK_EVERY_MS = 500;
const RETRY_MS = 1000;
// A frozen network closes nothing, so a socket that is silent for this long is given up.
const GIVE_UP_S = 10;

export const nowS = () => performance.now() / 1000;

export class Connection {
  #socket = null;
  #timer = null;
  #openedAt = 0;
  #heardAt = -Infinity;
  #offset = null;

  // `onMessage` gets a header whose `at` is on this page's clock, and never later than the truth.
  constructor({ onOpen, onMessage, onClosed }) {
    Object.assign(this, { onOpen, onMessage, onClosed });
  }

  open() {
    if (this.#socket) return;
    clearTimeout(this.#timer);
    const address = new URL("live", document.baseURI);
    address.protocol = address.protocol.replace("http", "ws");
    const socket = (this.#socket = new WebSocket(address));
    [this.#openedAt, this.#offset] = [nowS(), null];
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.send({ clock: nowS() });
      this.onOpen();
    };
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onclose = ({ reason }) => this.#tryAgain(reason);
    this.#timer = setInterval(() => {
      if (nowS() - Math.max(this.#openedAt, this.#heardAt) > GIVE_UP_S) this.#tryAgain("");
      else this.send({ clock: nowS() });
    }, ASK_EVERY_MS);
  }

  close() {
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    [this.#socket, this.#heardAt] = [null, -Infinity];
  }

  get isAlive() {
    return nowS() - this.#heardAt < STALE_S;
  }

  send(content) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    this.#socket.send(content instanceof Uint8Array ? content : JSON.stringify(content));
  }

  #receive(data) {
    const end = 4 + new DataView(data).getUint32(0);
    const header = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, end - 4)));
    this.#offset = header.clock_offset ?? this.#offset;
    // What was held up on the way is as old as its stamp, however newly it has come.
    header.at = this.#offset === null ? -Infinity : header.at + this.#offset;
    this.#heardAt = Math.max(this.#heardAt, header.at);
    this.onMessage(header, new Uint8Array(data, end));
  }

  #tryAgain(reason) {
    this.close();
    this.#timer = setTimeout(() => this.open(), RETRY_MS);
    this.onClosed(reason);
  }
}
