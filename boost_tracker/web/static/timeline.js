// Every frame's state as a strip of colours. The server sends one letter for each frame.

import { colour, penFor } from "./common.js";

// In the order of drawing: the rarer come later, so that one frame shows in a long recording.
export const KINDS = {
  _: { colour: "unread", words: "not read yet" },
  x: { colour: "unread", words: "cannot be decoded" },
  ".": { colour: "none", words: "not labelled" },
  b: { colour: "draft", words: "draft", legend: "draft", box: "yellow" },
  a: { colour: "carried", words: "draft: still absent", legend: "still absent" },
  l: { colour: "lost", words: "draft: the tracker lost it", legend: "tracker lost it" },
  C: { colour: "confirmed", words: "checked: confirmed", legend: "confirmed", box: "green" },
  L: { colour: "absent", words: "checked: confirmed absent" },
  A: { colour: "absent", words: "checked: absent", legend: "absent" },
  B: { colour: "drawn", words: "checked: drawn", legend: "drawn" },
};

export class Timeline {
  #letters = "";
  #runs = [];

  constructor(canvas, legend, onSeek) {
    this.canvas = canvas;
    canvas.onpointerdown = canvas.onpointermove = (event) => {
      if (event.type === "pointerdown") canvas.setPointerCapture(event.pointerId);
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      onSeek(Math.floor(event.offsetX / canvas.clientWidth * this.#letters.length));
    };
    for (const kind of [..."BCblAa"].map((letter) => KINDS[letter])) {
      const entry = document.createElement("span"), swatch = document.createElement("i");
      swatch.style.background = colour(kind.colour);
      entry.append(swatch, kind.legend);
      legend.append(entry);
    }
  }

  draw(letters, frame) {
    if (letters !== this.#letters) {
      this.#letters = letters;
      this.#runs = Object.entries(KINDS).map(([letter, kind]) => [
        colour(kind.colour),
        Array.from(letters.matchAll(new RegExp(`[${letter}]+`, "g")), (run) => [run.index, run[0].length]),
      ]);
    }
    const pen = penFor(this.canvas), height = this.canvas.clientHeight;
    const step = this.canvas.clientWidth / letters.length;
    for (const [fill, runs] of this.#runs) {
      pen.fillStyle = fill;
      for (const [start, length] of runs) pen.fillRect(start * step, 6, Math.max(length * step, 2), height - 12);
    }
    const x = (frame + 0.5) * step;
    pen.fillStyle = "#000";
    pen.fillRect(x - 2.5, 0, 5, height);
    pen.fillStyle = colour("text");
    pen.fillRect(x - 1.5, 0, 3, height);
  }
}
