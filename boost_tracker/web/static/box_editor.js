// Drawing a box on a Picture, and changing it by its handles. Edges that move land on whole pixels.

import { clamp, colour } from "./common.js";

// In screen pixels.
const HANDLE_SIDE = 7;
const HANDLE_GAP = 7;  // From the box to a handle's middle: handles lie outside, and hide nothing.
const MOVE_GAP = 34;  // The same for the round handle that moves the box.
const MOUSE_REACH = 11, FINGER_REACH = 24;
const EDGE_HANDLES_FROM = 48;  // A shorter side has handles only at its corners.
const CLICK = 3, TAP = 12;  // A shorter drag draws nothing.

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

// A handle's `sides` say, for x and for y, which edge it holds: -1 the first, 1 the second, 0 none.
// With [0, 0] it moves the box. `by` is in frame pixels.
export function changed(box, sides, by, size) {
  const [[x, w], [y, h]] = [0, 1].map((i) => {
    const start = box[i], length = box[i + 2];
    if (!by[i] || (!sides[i] && sides[1 - i])) return [start, length];
    if (!sides[i]) return [clamp(Math.round(start + by[i]), 0, size[i] - length), length];
    const [fixed, held] = sides[i] > 0 ? [start, start + length] : [start + length, start];
    const moved = clamp(Math.round(held + by[i]), 0, size[i]);
    return [Math.min(fixed, moved), Math.abs(moved - fixed)];
  });
  return [x, y, w, h];
}

export class BoxEditor {
  box = null;  // The box that has handles, if any.
  #drag = null;

  // `onBox(box)` ends a drag that made or changed one. `onRest()` follows every drag.
  constructor(picture, { onStart, onBox, onRest }) {
    Object.assign(this, { picture, onStart, onBox, onRest });
    picture.tool = this;
    picture.layers.push((pen) => this.#draw(pen));
    document.addEventListener("keydown", (event) => event.key === "Escape" && this.cancel());
  }

  get dragging() { return this.#drag !== null; }
  get dragged() { return this.#drag?.box ?? null; }

  start(point, event) {
    document.activeElement.blur();
    const sides = this.#held(point, event), from = this.picture.toFrame(point);
    const corner = from.map((value, i) => clamp(Math.round(value), 0, this.picture.size[i]));
    this.#drag = sides
      ? { sides, from, original: this.box }
      : { sides: [1, 1], from: corner, original: [...corner, 0, 0], pressed: point };
    this.#drag.least = event.pointerType === "touch" ? TAP : CLICK;
    this.onStart();
  }

  move(point) {
    const drag = this.#drag;
    if (!drag || (!drag.box && drag.pressed && distance(point, drag.pressed) < drag.least)) return;
    const by = this.picture.toFrame(point).map((value, i) => value - drag.from[i]);
    drag.box = changed(drag.original, drag.sides, by, this.picture.size);
    this.picture.draw();
  }

  end() {
    const { box, original } = this.#drag ?? {};
    if (box && Math.min(box[2], box[3]) >= 1 && `${box}` !== `${original}`) this.onBox(box);
    this.cancel();
  }

  cancel() {
    if (!this.#drag) return;
    this.#drag = null;
    this.onRest();
  }

  hover(point, event) {
    const [x, y] = this.#held(point, event) ?? [];
    const resize = x && y ? (x === y ? "nwse" : "nesw") : x ? "ew" : "ns";
    this.picture.canvas.style.cursor = x === undefined ? "" : x || y ? `${resize}-resize` : "move";
  }

  // Each has the point of the box that it holds, and the point where it is drawn.
  #handles(box) {
    const [x, y, w, h] = this.picture.boxOnScreen(box), handles = [];
    for (const across of w < EDGE_HANDLES_FROM ? [-1, 1] : [-1, 0, 1]) {
      for (const down of h < EDGE_HANDLES_FROM ? [-1, 1] : [-1, 0, 1]) {
        const holds = [x + w * (across + 1) / 2, y + h * (down + 1) / 2];
        const drawn = [holds[0] + across * HANDLE_GAP, holds[1] + down * HANDLE_GAP];
        if (across || down) handles.push({ sides: [across, down], holds, drawn });
      }
    }
    const drawn = [x + w / 2, y > MOVE_GAP + HANDLE_SIDE ? y - MOVE_GAP : y + h + MOVE_GAP];
    return [...handles, { sides: [0, 0], holds: [x + w / 2, y + h / 2], drawn }];
  }

  // The sides of the nearest handle in reach. Beyond that, Shift moves the box.
  #held(point, event) {
    if (!this.box) return null;
    let held = event.shiftKey ? [0, 0] : null;
    let nearest = event.pointerType === "touch" ? FINGER_REACH : MOUSE_REACH;
    for (const { sides, holds, drawn } of this.#handles(this.box)) {
      const away = Math.min(distance(point, holds), distance(point, drawn));
      if (away < nearest) [held, nearest] = [sides, away];
    }
    return held;
  }

  #draw(pen) {
    if (this.dragged) return this.picture.outline(pen, this.dragged, colour("text"));
    pen.fillStyle = colour("text");
    pen.strokeStyle = "#000";
    for (const { sides, drawn: [x, y] } of this.box ? this.#handles(this.box) : []) {
      pen.beginPath();
      if (sides[0] || sides[1]) pen.rect(x - HANDLE_SIDE / 2, y - HANDLE_SIDE / 2, HANDLE_SIDE, HANDLE_SIDE);
      else pen.arc(x, y, 0.8 * HANDLE_SIDE, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
    }
  }
}
