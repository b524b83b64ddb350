// The page's one WebSocket, which comes back by itself. ui/web/live/socket.py is its other end.
const RETRY_MS = 1500;

export class Connection {
  #socket = null;
  #retry = null;

  constructor({ onOpen, onMessage, onLost }) {
    Object.assign(this, { onOpen, onMessage, onLost });
  }

  open() {
    if (this.#socket) return;
    const address = new URL("live", document.baseURI);
    address.protocol = address.protocol.replace("http", "ws");
    const socket = (this.#socket = new WebSocket(address));
    socket.binaryType = "arraybuffer";
    socket.onopen = this.onOpen;
    socket.onmessage = ({ data }) => {
      const end = 4 + new DataView(data).getUint32(0);
      const header = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, end - 4)));
      this.onMessage(header, new Uint8Array(data, end));
    };
    socket.onclose = ({ reason }) => {
      this.#socket = null;
      this.#retry = setTimeout(() => this.open(), RETRY_MS);
      this.onLost(reason);
    };
  }

  close() {
    clearTimeout(this.#retry);
    if (!this.#socket) return;
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    this.#socket = null;
  }

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  send(content) {
    if (this.isOpen) this.#socket.send(content instanceof Uint8Array ? content : JSON.stringify(content));
  }
}
