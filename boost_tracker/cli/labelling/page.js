// The server holds the labels; this page shows one frame and sends edits.
"use strict";

const POLL_MS = 300, PLAY_MS = 33, GRIP_PIXELS = 10, CLICK_PIXELS = 4;
const STATES = {
  B: "checked", b: "draft", A: "checked: absent", a: "draft: absent", ".": "not labelled",
};

const $ = (id) => document.getElementById(id);
const picture = $("picture"), timeline = $("timeline");
const colour = (letter) =>
  getComputedStyle(document.body).getPropertyValue(letter === "." ? "--none" : `--${letter}`);

let state = null;  // Always of the frame in `image`, so an edit is of what the person sees.
let image = null;
let drag = null;
let playing = false, finished = false;
let queue = Promise.resolve(), waiting = 0;

// Tasks run in the order of the keys pressed, however fast those come.
function enqueue(task) {
  if (finished) return queue;
  waiting += 1;
  queue = queue.then(task).catch((error) => {
    playing = false;
    $("message").textContent = error instanceof TypeError
      ? "The command has ended, so nothing more is saved. Run it again to go on."
      : error.message;
  }).finally(() => { waiting -= 1; });
  return queue;
}

async function request(path, options) {
  const response = await fetch(path, options);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

async function show(frame) {
  frame = Math.max(0, Math.min(frame, state ? state.timeline.length - 1 : frame));
  const next = await (await request(`state/${frame}`)).json();
  if (!next.size) {
    image = null;
  } else if (!image || frame !== state.frame) {
    image = await createImageBitmap(await (await request(`frames/${frame}`)).blob());
  }
  if (frame !== state?.frame) {
    $("frame").value = frame;
    $("message").textContent = "";
  }
  state = next;
  draw();
}

async function edit(action, box = null, frame = state.frame) {
  await request(`${action}/${frame}`, { method: "POST", body: JSON.stringify(box) });
  $("message").textContent = "";
}

function draw() {
  const letters = state.timeline, letter = letters[state.frame];
  document.title = `Labels: ${state.source}`;
  $("source").textContent = state.source;
  $("id").textContent = state.id;
  $("counts").textContent = `${letters.replace(/[^AB]/g, "").length} of ${letters.length} frames `
    + `checked${state.drafting || state.reading ? " · tracking…" : ""} · saved in ${state.file}`;
  const box = state.box ? `, box ${state.box.map((value) => +value.toFixed(1)).join(",")}` : "";
  const unread = state.reading ? "not read yet" : "cannot be decoded";
  $("status").textContent = `Frame ${state.frame}: ${image ? STATES[letter] : unread}${box}`;
  drawPicture(drag?.box ?? state.box, drag ? "B" : letter);
  drawTimeline(letters);
}

function drawPicture(box, letter) {
  const room = picture.parentElement, [width, height] = state.size ?? [4, 3];
  const zoom = Math.min(room.clientWidth / width, room.clientHeight / height);
  picture.width = width * zoom;
  picture.height = height * zoom;
  if (!image) return;
  const pen = picture.getContext("2d");
  pen.drawImage(image, 0, 0, picture.width, picture.height);
  pen.strokeStyle = pen.fillStyle = colour(letter);
  pen.lineWidth = box ? 2 : 12;
  if (box) {
    pen.strokeRect(...box.map((value) => value * zoom));
    for (const [x, y] of corners(box)) pen.fillRect(x * zoom - 3, y * zoom - 3, 6, 6);
  } else if (letter !== ".") {
    pen.strokeRect(0, 0, picture.width, picture.height);
  }
}

function drawTimeline(letters) {
  timeline.width = timeline.clientWidth;
  timeline.height = timeline.clientHeight;
  const pen = timeline.getContext("2d"), step = timeline.width / letters.length;
  // Checked frames are drawn last, so that a single one shows in a long recording.
  for (const letter of ".baAB") {
    pen.fillStyle = colour(letter);
    for (const run of letters.matchAll(new RegExp(`[${letter}]+`, "g"))) {
      pen.fillRect(run.index * step, 6, Math.max(run[0].length * step, 2), timeline.height - 12);
    }
  }
  pen.fillStyle = "#fff";
  pen.fillRect((state.frame + 0.5) * step - 1, 0, 2, timeline.height);
}

// In order, so that corner i is opposite corner 3 - i.
const corners = ([x, y, w, h]) => [[x, y], [x + w, y], [x, y + h], [x + w, y + h]];
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]) * picture.width / state.size[0];

function pointOf(event) {
  const area = picture.getBoundingClientRect();
  return [(event.clientX - area.left) / area.width * state.size[0],
          (event.clientY - area.top) / area.height * state.size[1]];
}

picture.onpointerdown = (event) => {
  if (!image || event.button || finished) return;
  playing = false;
  picture.setPointerCapture(event.pointerId);
  // A new box often starts on the draft's corner, so only Shift takes hold of the old one.
  const old = event.shiftKey && state.box;
  const start = pointOf(event), grips = old ? corners(old) : [];
  const held = grips.findIndex((corner) => distance(corner, start) < GRIP_PIXELS);
  drag = { start, fixed: grips[3 - held] ?? start, moved: held < 0 && old };
};

picture.onpointermove = (event) => {
  if (!drag) return;
  const [x, y] = pointOf(event), { start, fixed, moved } = drag;
  if (!drag.box && distance([x, y], start) < CLICK_PIXELS) return;
  drag.box = moved
    ? [moved[0] + x - start[0], moved[1] + y - start[1], moved[2], moved[3]]
    : [Math.min(x, fixed[0]), Math.min(y, fixed[1]), Math.abs(x - fixed[0]), Math.abs(y - fixed[1])];
  draw();
};

picture.onpointerup = () => {
  const box = drag?.box, frame = state.frame;
  drag = null;
  if (box) enqueue(() => edit("correct", box, frame).then(() => show(state.frame)));
};
picture.onpointercancel = () => { drag = null; };

timeline.onpointerdown = timeline.onpointermove = (event) => {
  if (!event.buttons || (waiting && event.type === "pointermove")) return;
  enqueue(() => show(Math.floor(event.offsetX / timeline.clientWidth * state.timeline.length)));
};

async function play() {
  playing = !playing;
  while (playing && !finished && state.frame < state.timeline.length - 1) {
    const pause = new Promise((resolve) => setTimeout(resolve, PLAY_MS));
    await Promise.all([enqueue(() => show(state.frame + 1)), pause]);
  }
  playing = false;
}

const move = (frames) => enqueue(() => show(state.frame + frames));
const stride = () => Math.max(1, Math.round($("stride").value) || 1);
const actions = {
  back: (event) => move(event.shiftKey ? -10 : -1),
  forward: (event) => move(event.shiftKey ? 10 : 1),
  play,
  confirm: () => enqueue(() => edit("confirm").then(() => show(state.frame + stride()))),
  absent: () => enqueue(() => edit("correct", null).then(() => show(state.frame))),
  withdraw: () => enqueue(() => edit("withdraw").then(() => show(state.frame))),
  finish: () => enqueue(async () => {
    await edit("finish");
    finished = true;
    $("message").textContent = `Saved in ${state.file}. You can close this page.`;
  }),
};
const KEYS = {
  arrowleft: "back", arrowright: "forward", " ": "play", enter: "confirm", a: "absent",
  u: "withdraw",
};

for (const [name, action] of Object.entries(actions)) {
  $(name).onclick = (event) => { $(name).blur(); action(event); };
}
$("frame").onchange = () => {
  const frame = Math.round($("frame").value) || 0;
  enqueue(() => show(frame));
};
document.onkeydown = (event) => {
  const name = KEYS[event.key.toLowerCase()];
  if (event.target.matches("input")) {
    if (event.key === "Enter") event.target.blur();
  } else if (name && !drag && !(event.ctrlKey || event.metaKey || event.altKey)) {
    if (event.target.matches("button") && ["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    if (!(event.repeat && waiting)) actions[name](event);
  }
};
window.onresize = () => state && draw();

enqueue(() => show(Number(location.hash.slice(1)) || 0));
setInterval(() => waiting || drag || enqueue(() => show(state?.frame ?? 0)), POLL_MS);
