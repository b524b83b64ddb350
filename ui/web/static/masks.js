// Masks and a crop, drawn on the picture of a feed.
const SMALLEST = 0.01;

export class MaskEditor {
  #status = null;
  #drawn = [];

  constructor(root, ask) {
    this.bar = root.querySelector(".ts-mask-bar");
    this.canvas = root.querySelector("[data-view=causal] .ts-screen canvas");
    this.sheet = root.querySelector(".ts-sheet");
    this.opener = root.querySelector(".ts-draw");
    const on = (selector, act) => this.bar.querySelector(selector).addEventListener("click", act);
    this.opener.addEventListener("click", () => this.#open());
    on("[data-do=cancel]", () => this.close());
    on("[data-do=undo]", () => this.#drawn.pop()?.node.remove());
    on("[data-do=apply]", () => {
      const regions = (kind) => this.#drawn.filter((shape) => shape.kind === kind).map(({ region }) => region);
      if (this.#drawn.length) ask({ action: "draw", masks: regions("mask"), crop: regions("crop").at(-1) ?? null });
      this.close();
    });
    on("[data-do=clear]", () => {
      if (!confirm("Show and store again what the drawn masks and crop hide?")) return;
      ask({ action: "clear_drawn" });
      this.close();
    });
    this.sheet.addEventListener("pointerdown", (event) => this.#drag(event));
  }

  show(status) {
    // Shapes lie on the picture that they were drawn on.
    if (status && String(status.region) !== String(this.#status?.region)) this.#forget();
    this.#status = status ?? this.#status;
    this.bar.querySelector("[data-do=clear]").hidden = !status?.is_drawn_on;
    this.bar.querySelector("[value=crop]").parentElement.hidden = !status?.can_crop;
    if (this.bar.hidden) return;
    const { width, height, clientWidth, clientHeight } = this.canvas;
    const scale = Math.min(clientWidth / width, clientHeight / height);
    Object.assign(this.sheet.style, { width: `${width * scale}px`, height: `${height * scale}px` });
    this.sheet.hidden = !this.canvas.dataset.frame;
  }

  close() {
    this.bar.hidden = this.sheet.hidden = true;
    this.opener.hidden = false;
    this.#forget();
  }

  #open() {
    this.bar.hidden = false;
    this.opener.hidden = true;
    this.bar.querySelector("[value=mask]").checked = true;
    this.show(this.#status);
    this.bar.scrollIntoView({ block: "nearest" });
  }

  #forget() {
    for (const { node } of this.#drawn.splice(0)) node.remove();
  }

  #drag(down) {
    const kind = this.bar.querySelector("input:checked").value;
    const at = ({ clientX, clientY }) => {
      const { left, top, width, height } = this.sheet.getBoundingClientRect();
      return [(clientX - left) / width, (clientY - top) / height].map((share) => Math.min(1, Math.max(0, share)));
    };
    const node = Object.assign(document.createElement("div"), { className: `ts-${kind}` });
    const [x0, y0] = at(down);
    let box = [x0, y0, x0, y0];
    this.sheet.append(node);
    this.sheet.setPointerCapture(down.pointerId);
    this.sheet.onpointermove = (event) => {
      const [x, y] = at(event);
      box = [Math.min(x0, x), Math.min(y0, y), Math.max(x0, x), Math.max(y0, y)];
      node.style.inset = [box[1], 1 - box[2], 1 - box[3], box[0]].map((share) => `${100 * share}%`).join(" ");
    };
    this.sheet.onpointerup = this.sheet.onpointercancel = () => {
      this.sheet.onpointermove = this.sheet.onpointerup = this.sheet.onpointercancel = null;
      if (box[2] - box[0] < SMALLEST || box[3] - box[1] < SMALLEST) return node.remove();
      const earlierCrop = this.#drawn.findIndex((shape) => shape.kind === "crop");
      if (kind === "crop" && earlierCrop >= 0) this.#drawn.splice(earlierCrop, 1)[0].node.remove();
      this.#drawn.push({ kind, node, region: this.#inPixels(box) });
    };
  }

  // From fractions of what is shown, which may be cropped, to pixels of the whole picture.
  #inPixels(box) {
    const { region, picture_wh: size } = this.#status;
    const edges = box.map((share, index) => {
      const [from, to] = [region[index % 2], region[2 + (index % 2)]];
      return (index < 2 ? Math.floor : Math.ceil)(from + share * (to - from));
    });
    return `${edges.join(",")}@${size.join("x")}`;
  }
}
