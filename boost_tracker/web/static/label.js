// The labelling page. The server holds the labels; this shows one frame and sends edits.
//
// An edit takes its frame and box from what is on the screen when the key is pressed.

import { BoxEditor, changed } from "./box_editor.js";
import { $, NoLink, bindControls, call, clamp, colour, setText, sleep } from "./common.js";
import { Picture, ZOOM_BUTTONS, ZOOM_KEYS } from "./picture.js";
import { KINDS, Timeline } from "./timeline.js";

const POLL_MS = 250;
const DRAFT_POLL_MS = 50;  // While the shown frame waits for its draft.
const FETCHED_AHEAD = 4;  // Frames, so that fetching and decoding overlap with playing.
const REMEMBERED_DOUBTS = 500;

let state = null;  // The server's latest. It has the labels of the frames near the one asked for.
let shown = null;  // The frame on the screen, and its label.
let wanted = 0, seeking = null;
let playing = null;  // A token of the loop that plays.
let following = true, finished = false;
let linkDown = "", message = "";
let edits = Promise.resolve();
const pending = [];  // Edits that the server has not answered, oldest first.
const images = new Map();  // Promises of bitmaps, by frame.
let doubts = [];  // The frames that N has gone to.

export const picture = new Picture($("picture"));
picture.layers.push(drawLabel);
const editor = new BoxEditor(picture, {
  onStart: pause,
  onBox: (box) => edit("draw", { box }),
  onRest: render,
});
const timeline = new Timeline($("timeline"), $("legend"), (frame) => { pause(); seek(frame); });

// Talking to the server

async function ask(action, fields, patienceMs) {
  try {
    const answer = await call(action, fields, patienceMs);
    linkDown = "";
    return answer;
  } catch (error) {
    if (error instanceof NoLink && !finished) linkDown = error.message;
    throw error;
  }
}

function accept(next) {
  if (state && next.serial < state.serial) return;
  state = { ...next, timeline: next.runs.map(([letter, length]) => letter.repeat(length)).join("") };
  if (shown && shown.frame in state.labels) shown.label = state.labels[shown.frame];
}

async function poll() {
  while (!finished) {
    try {
      const frame = shown?.frame ?? wanted;
      accept(await ask("state", { frame }));
      if (!seeking && (!shown || (!picture.image && isRead(frame)))) seek(frame);
    } catch { /* `render` says that the link is down. */ }
    render();
    await sleep(state?.left && !shown?.label && !linkDown ? DRAFT_POLL_MS : POLL_MS);
  }
}

// Edits go one at a time, in the order in which they were made.
function send(action, fields, change = {}) {
  pending.push(change);
  message = "";
  render();
  edits = edits.then(async () => {
    try {
      const answer = await ask(action, fields);
      accept(answer);
      if (answer.changed !== undefined) seek(answer.changed);
    } catch (error) {
      const what = change.frame === undefined ? `The ${action}` : `The edit of frame ${change.frame}`;
      message = error instanceof NoLink ? `${what} got no answer, so it may not be saved.`
        : `${what} was refused: ${error.message}.`;
    }
    pending.shift();
    render();
  });
}

function edit(action, fields = {}) {
  const { frame } = shown;
  send(action, { frame, ...fields }, { frame, ...fields });
}

// Going through the frames

const isRead = (frame) => frame >= 0 && frame < state.read && state.timeline[frame] !== "x";
const lastFrame = () => state.timeline.length - 1;
const stride = () => Math.max(1, Math.round($("stride").value) || 1);

function imageOf(frame) {
  if (!images.has(frame)) {
    const image = ask("picture", { frame }).then((answer) => createImageBitmap(answer.jpeg));
    image.catch(() => images.get(frame) === image && images.delete(frame));
    images.set(frame, image);
  }
  return images.get(frame);
}

function fetchAround(frame) {
  const ahead = Array.from({ length: FETCHED_AHEAD }, (_, i) => frame + 1 + i);
  const kept = [frame, ...ahead, frame + stride(), frame - 1].filter(isRead);
  for (const [other, image] of images) {
    if (kept.includes(other)) continue;
    images.delete(other);
    image.then((bitmap) => bitmap === picture.image || bitmap.close(), () => {});
  }
  kept.forEach(imageOf);
}

// Frames that are passed while one is loading are not fetched.
function seek(frame) {
  wanted = clamp(frame, 0, lastFrame());
  seeking ??= (async () => {
    try {
      do await show(wanted); while (wanted !== shown.frame);
    } catch (error) {
      if (!(error instanceof NoLink)) message = error.message;
      pause();
      render();
    }
    seeking = null;
  })();
  return seeking;
}

async function show(frame) {
  if (isRead(frame)) imageOf(frame);
  while (!(frame in state.labels)) {
    accept(await ask("state", { frame }));
    // A video can turn out to be shorter than it claimed.
    if (frame > lastFrame()) return show(wanted = lastFrame());
  }
  const label = state.labels[frame], image = await (isRead(frame) ? imageOf(frame) : null);
  // A pause or a drag holds the frame on the screen, even if another was on its way.
  if (editor.dragging) wanted = shown.frame;
  if (frame !== wanted && wanted === shown?.frame) return;
  shown = { frame, label: frame in state.labels ? state.labels[frame] : label };
  picture.setImage(image);
  if (following && shown.label?.box) picture.centreOn(shown.label.box);
  if (document.activeElement !== $("frame")) $("frame").value = frame;
  sessionStorage.setItem(location.pathname, frame);
  fetchAround(frame);
  render();
}

function pause() {
  playing = null;
  if (shown) wanted = shown.frame;
}

async function play() {
  const token = playing = {}, interval = 1000 / state.rate;
  if (shown.frame === lastFrame()) await seek(0);
  let due = performance.now();
  while (playing === token && shown.frame < lastFrame()) {
    // It makes up for a frame that was a little late, but does not race after a stall.
    due = Math.max(due, performance.now() - 2 * interval) + interval;
    await sleep(due - performance.now());
    if (playing === token && shown.frame + 1 < state.read) await seek(shown.frame + 1);
  }
  if (playing === token) pause();
  render();
}

async function goToDoubt() {
  let { frame } = await ask("least_sure", { seen: doubts });
  if (frame === null && doubts.length) {
    doubts = [];
    ({ frame } = await ask("least_sure", { seen: doubts }));
  }
  if (frame === null) message = "No draft is left to check.";
  else {
    doubts = [...doubts, frame].slice(-REMEMBERED_DOUBTS);
    seek(frame);
  }
}

async function finish() {
  await edits;
  try {
    accept(await ask("finish", { frame: shown.frame }, 0));
    finished = true;
    linkDown = message = "";
  } catch (error) {
    message = error instanceof NoLink ? "Finish got no answer." : `Not finished: ${error.message}.`;
  }
}

// Showing

// The shown frame's box, with any edit that is still on its way.
function current() {
  const sent = pending.findLast(({ frame, box }) => frame === shown.frame && box !== undefined);
  const box = sent ? sent.box : shown.label?.box ?? null;
  return { box, unsaved: Boolean(sent) || state.unsaved.includes(shown.frame) };
}

function drawLabel(pen) {
  const kind = KINDS[shown.label?.kind ?? "."], { box, unsaved } = current();
  if (editor.dragged) return;
  const tone = colour(unsaved ? "pink" : kind.box ?? kind.colour);
  if (box) picture.outline(pen, box, tone, unsaved);
  else if (shown.label) {
    const [x, y, w, h] = picture.boxOnScreen([0, 0, ...picture.size]);
    pen.strokeStyle = tone;
    pen.lineWidth = 6;
    pen.setLineDash(unsaved || shown.label.kind === "l" ? [18, 12] : []);
    pen.strokeRect(x - 3, y - 3, w + 6, h + 6);
  }
}

function describe() {
  const { box, unsaved } = current(), { label } = shown;
  const kind = picture.image ? label?.kind ?? "." : state.timeline[shown.frame] === "x" ? "x" : "_";
  const parts = [unsaved ? "not saved" : KINDS[kind].words];
  if (picture.image && box) parts.push(`box ${box.map((value) => +value.toFixed(1))}`);
  if (picture.image && !unsaved && "bl".includes(kind)) parts.push(`score ${label.score.toFixed(2)}`);
  return { kind, words: parts.join(", ") };
}

function hint(kind) {
  const outcome = state.checked ? `Saved in ${state.file}` : "Nothing is checked";
  if (finished) return `${outcome}. You can close this page.`;
  if (state.finishing) return `Finishing: ${state.left} frames are still to be tracked.`;
  if (!state.checked && kind === ".") return "Drag a box round the target.";
  return { l: "The tracker lost it", A: "Absent", L: "Absent", a: "Still absent", _: "Not read yet", x: "Cannot be decoded" }[kind] ?? "";
}

function render() {
  const failure = state?.failure && `Not saved: ${state.failure}. Keep the command running; it tries again.`;
  setText($("alarm"), linkDown || failure || "");
  setText($("message"), message);
  const [tone, word] = linkDown ? ["bad", "No connection"] : failure ? ["bad", "Not saved"]
    : pending.length || state?.unsaved.length ? ["saving", "Saving"] : ["saved", "Saved"];
  $("saved").dataset.state = tone;
  setText($("saved"), word);
  if (!shown) return;
  const { kind, words } = describe(), editable = Boolean(picture.image) && !finished;
  document.title = `Labels: ${state.source}`;
  $("saved").title = state.file;
  setText($("source"), state.source);
  setText($("id"), state.id);
  const left = state.left ? ` · tracking, ${state.left} to go` : "";
  setText($("counts"), `${state.checked} of ${state.timeline.length} frames checked${left}`);
  setText($("status"), `Frame ${shown.frame}: ${words}`);
  setText($("hint"), hint(kind));
  setText($("play-word"), playing ? "Pause" : "Play");
  $("follow").setAttribute("aria-pressed", following);
  const enabled = {
    confirm: editable && shown.label, absent: editable, withdraw: editable && "ABCL".includes(kind),
    undo: state.can_undo && !finished, redo: state.can_redo && !finished,
    finish: !finished && !state.finishing,
  };
  for (const [name, value] of Object.entries(enabled)) $(name).disabled = !value;
  editor.box = editable && !playing ? current().box : null;
  picture.tool = editable ? editor : null;
  picture.draw();
  timeline.draw(state.timeline, shown.frame);
}

// Keys and buttons

const step = (sign) => (event) => seek(wanted + sign * (event.shiftKey ? 10 : 1));
const nudge = (...by) => (event) => {
  const { box } = current(), sides = event.shiftKey ? [1, 1] : [0, 0];
  const moved = box && changed(box, sides, by, picture.size);
  if (moved && Math.min(moved[2], moved[3]) >= 1) edit("draw", { box: moved });
};
const VIEWING = {
  ...Object.fromEntries(ZOOM_BUTTONS.map((name) => [
    name, () => picture.press(name, following && current().box),
  ])),
  "zoom-box": () => current().box && picture.zoomTo(current().box),
  follow: () => {
    following = !following;
    if (following && current().box) picture.centreOn(current().box);
  },
  play: (event) => event.repeat || (playing ? pause() : play()),
};
// These pause first.
const MOVING = {
  back: step(-1),
  forward: step(1),
  first: () => seek(0),
  last: () => seek(lastFrame()),
  doubt: goToDoubt,
  help: () => $("keys").showModal(),
  undo: (event) => send(event.key && event.shiftKey ? "redo" : "undo", {}),
  redo: () => send("redo", {}),
  finish,
};
// These also need a picture on the screen.
const EDITING = {
  confirm: () => {
    if (!shown.label && !current().unsaved) return;
    if (!current().unsaved) send("confirm", { frame: shown.frame, box: shown.label.box }, { frame: shown.frame });
    if (!linkDown) seek(shown.frame + stride());
  },
  absent: () => edit("draw", { box: null }),
  withdraw: () => edit("withdraw"),
  up: nudge(0, -1), left: nudge(-1, 0), down: nudge(0, 1), right: nudge(1, 0),
};
const KEYS = {
  ...ZOOM_KEYS, z: "zoom-box", f: "follow", " ": "play", arrowleft: "back", arrowright: "forward",
  home: "first", end: "last", n: "doubt", "?": "help", "ctrl+z": "undo", "ctrl+y": "redo",
  enter: "confirm", a: "absent", u: "withdraw", i: "up", j: "left", k: "down", l: "right",
};

async function press(name, event) {
  if (!shown || editor.dragging || $("keys").open || (finished && !VIEWING[name])) return;
  if (!VIEWING[name] && playing) pause();
  if (EDITING[name] && (!picture.image || (event.repeat && pending.length))) return;
  const done = (VIEWING[name] ?? MOVING[name] ?? EDITING[name])(event);
  render();
  await Promise.resolve(done).catch((error) => { message = error.message; });
  render();
}

bindControls(Object.keys({ ...VIEWING, ...MOVING, ...EDITING }).filter($), KEYS, press);
for (const input of [$("frame"), $("stride")]) {
  input.onkeydown = (event) => event.key === "Enter" && input.blur();
}
$("frame").onfocus = pause;
$("frame").onchange = () => seek(Math.round($("frame").value) || 0);
window.onresize = render;
window.onbeforeunload = (event) => { if (pending.length) event.preventDefault(); };

wanted = Math.round(sessionStorage.getItem(location.pathname) ?? location.hash.slice(1)) || 0;
poll();
