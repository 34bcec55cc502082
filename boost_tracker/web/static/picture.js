// A frame on a canvas, with zoom and pan. Frame points are in the frame's pixels, and screen
// points in CSS pixels from the canvas's corner. A box is [x, y, w, h] in the frame.

import { clamp, penFor } from "./common.js";

const MARGIN = 14;  // Screen pixels round the frame, so that a drag can start outside it.
const MAX_SCALE = 48;
const CRISP_SCALE = 3;  // From this many display pixels for each of the frame's, they are squares.
const BOX_SHARE = 0.35;  // Of the canvas, after a zoom to the box.
const ZOOM_STEP = 1.5;

export const ZOOM_BUTTONS = ["zoom-in", "zoom-out", "zoom-fit"];
export const ZOOM_KEYS = { "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", 0: "zoom-fit" };

const middle = ([x, y, w, h]) => [x + w / 2, y + h / 2];

export class Picture {
  image = null;
  size = [640, 480];
  zoom = 1;  // 1 fits the whole frame.
  centre = [320, 240];  // The frame point in the middle of the canvas.
  layers = [];  // Functions that take the pen and draw over the frame.
  tool = null;  // Gets start, move, end, cancel and hover from one finger or the main button.
  #pointers = new Map();
  #panning = false;

  constructor(canvas) {
    this.canvas = canvas;
    new ResizeObserver(() => this.draw()).observe(canvas);
    this.#watchDensity();
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => this.#press(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.#release(event);
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      // A pinch on a touchpad comes as small steps of the wheel with Ctrl.
      const steps = clamp(-pixels / (event.ctrlKey ? 30 : 100), -3, 3);
      this.zoomBy(ZOOM_STEP ** steps, this.#pointOf(event));
    }, { passive: false });
  }

  get room() { return [this.canvas.clientWidth, this.canvas.clientHeight]; }
  get #fit() { return Math.min(...this.room.map((side, i) => (side - 2 * MARGIN) / this.size[i])); }
  get scale() { return this.#fit * this.zoom; }

  toScreen(point) {
    return point.map((value, i) => (value - this.centre[i]) * this.scale + this.room[i] / 2);
  }

  toFrame(point) {
    return point.map((value, i) => (value - this.room[i] / 2) / this.scale + this.centre[i]);
  }

  boxOnScreen([x, y, w, h]) { return [...this.toScreen([x, y]), w * this.scale, h * this.scale]; }

  // Takes an ImageBitmap, or null for none. The next `draw` shows it.
  setImage(image) {
    this.image = image;
    if (image && (image.width !== this.size[0] || image.height !== this.size[1])) {
      this.size = [image.width, image.height];
      this.zoom = 1;
    }
  }

  centreOn(box) { this.centre = middle(box); }

  zoomBy(factor, screenPoint = this.room.map((side) => side / 2)) {
    const fixed = this.toFrame(screenPoint);
    this.zoom = clamp(this.zoom * factor, 1, Math.max(1, MAX_SCALE / this.#fit));
    const moved = this.toFrame(screenPoint);
    this.centre = this.centre.map((value, i) => value + fixed[i] - moved[i]);
    this.draw();
  }

  zoomTo(box) {
    this.centreOn(box);
    this.zoomBy(BOX_SHARE * Math.min(this.room[0] / box[2], this.room[1] / box[3]) / this.scale);
  }

  // One of ZOOM_BUTTONS. With a box, it keeps that in the middle.
  press(name, box) {
    if (box) this.centreOn(box);
    this.zoomBy({ "zoom-in": ZOOM_STEP, "zoom-out": 1 / ZOOM_STEP, "zoom-fit": 0 }[name]);
  }

  draw() {
    this.centre = this.centre.map((value, i) => {
      // Zoomed in, a box at the frame's edge needs room for its handles.
      const margin = this.zoom > 1 ? 4 * MARGIN : MARGIN;
      const half = Math.min((this.room[i] / 2 - margin) / this.scale, this.size[i] / 2);
      return clamp(value, half, this.size[i] - half);
    });
    const pen = penFor(this.canvas);
    if (!this.image) return;
    pen.imageSmoothingEnabled = this.scale * devicePixelRatio < CRISP_SCALE;
    pen.drawImage(this.image, ...this.boxOnScreen([0, 0, ...this.size]));
    for (const layer of this.layers) {
      pen.save();
      layer(pen);
      pen.restore();
    }
  }

  // The line lies outside the box, so that it hides no pixel of the target.
  outline(pen, box, colour, dashed = false) {
    const [x, y, w, h] = this.boxOnScreen(box);
    pen.lineWidth = 3;
    pen.strokeStyle = "#000a";
    pen.strokeRect(x - 1.5, y - 1.5, w + 3, h + 3);
    pen.lineWidth = 2;
    pen.strokeStyle = colour;
    pen.setLineDash(dashed ? [6, 4] : []);
    pen.strokeRect(x - 1, y - 1, w + 2, h + 2);
    pen.setLineDash([]);
  }

  #pointOf(event) {
    const area = this.canvas.getBoundingClientRect();
    return [event.clientX - area.left, event.clientY - area.top];
  }

  #press(event) {
    this.canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, this.#pointOf(event));
    this.#panning = event.button !== 0 || this.#pointers.size > 1;
    if (this.#panning) this.tool?.cancel();
    else if (this.image) this.tool?.start(this.#pointOf(event), event);
  }

  #move(event) {
    const point = this.#pointOf(event);
    if (!this.#pointers.has(event.pointerId)) return this.tool?.hover(point, event);
    const before = this.#grip();
    this.#pointers.set(event.pointerId, point);
    if (!this.#panning) return this.tool?.move(point);
    const after = this.#grip();
    this.centre = this.centre.map((value, i) => value + (before.at[i] - after.at[i]) / this.scale);
    this.zoomBy(before.span && after.span ? after.span / before.span : 1, after.at);
  }

  #release(event) {
    if (!this.#pointers.delete(event.pointerId)) return;
    if (event.type === "pointerup") this.tool?.end();
    else this.tool?.cancel();
  }

  // Midway between the first two pointers, and how far apart they are.
  #grip() {
    const [a, b = a] = this.#pointers.values();
    return { at: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], span: Math.hypot(a[0] - b[0], a[1] - b[1]) };
  }

  // Moving the window to another display changes the density, but not the canvas's size.
  #watchDensity() {
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", () => {
      this.draw();
      this.#watchDensity();
    }, { once: true });
  }
}
