// The live page. It asks for the newest picture whenever it has the last, so nothing queues up.

import { BoxEditor } from "./box_editor.js";
import { $, NoLink, bindControls, call, clamp, colour, setText, sleep } from "./common.js";
import { Picture, ZOOM_BUTTONS, ZOOM_KEYS } from "./picture.js";

const STALE_MS = 400;  // A picture is stale when it is older than this...
const STALE_INTERVALS = 2.5;  // ...and than so many of the camera's usual intervals.
const PATIENCE_MS = 3000, RETRY_MS = 300, TICK_MS = 100, MESSAGE_MS = 10_000;
const SHOWN_EVENTS = 50, TAG_CHARACTERS = 24;
const DEFAULT_ID = "0";

let status = { title: "", problem: "", follower: null, interval: 0, targets: [], primary: null };
let newest = null, shown = null;  // Pictures. They differ while a drag holds one on the screen.
let lastPicture = 0, lastEvent = -1;
let confidence = false, linkDown = "";
let message = { text: "", until: 0 };
const rows = new Map();  // The list's entries by id.

export const picture = new Picture($("picture"));
export const current = () => shown;
picture.layers.push(drawBoxes);
const editor = new BoxEditor(picture, {
  onStart: render,
  onBox: (box) => request("mark", { id: chosenId(), stamp: shown.stamp, box }, "Not marked"),
  onRest: present,
});

const chosenId = () => $("name").value.trim() || (status.primary ?? DEFAULT_ID);

function say(text, ms = MESSAGE_MS) {
  message = { text, until: performance.now() + ms };
  render();
}

async function request(action, fields, failure, shownMs) {
  say("");
  try {
    await call(action, fields, PATIENCE_MS);
  } catch (error) {
    say(`${failure}${error instanceof NoLink ? "." : ":"} ${error.message}`, shownMs);
  }
}

// Receiving

async function watch() {
  let decoding = null;
  for (;;) {
    // A hidden tab does not count as somebody looking.
    while (document.hidden) await sleep(RETRY_MS);
    try {
      const asked = performance.now();
      const answer = await call("view", { picture: lastPicture, event: lastEvent, confidence }, PATIENCE_MS);
      linkDown = "";
      status = answer;
      answer.events.forEach((event) => log(event, lastEvent >= 0));
      lastEvent = answer.events.at(-1)?.number ?? Math.max(lastEvent, 0);
      lastPicture = answer.picture?.number ?? lastPicture;
      // The next request is on its way while this picture is decoded.
      await decoding;
      decoding = answer.jpeg && createImageBitmap(answer.jpeg).then((image) => {
        if (newest !== shown) newest.image.close();
        newest = { ...answer.picture, image, came: asked + 1000 * answer.picture.came_after };
        present();
      }, () => say("This browser cannot decode the picture."));
    } catch (error) {
      linkDown = error.message;
      await sleep(RETRY_MS);
    }
  }
}

function present() {
  if (!editor.dragging && newest !== shown) {
    shown?.image.close();
    shown = newest;
    picture.setImage(shown.image);
  }
  picture.draw();
  render();
}

function log({ id, kind, reason, time }, isNews) {
  const text = `${id === "" ? "A request" : `“${id}”`} ${kind}${reason && `: ${reason}`}`;
  const entry = document.createElement("li"), clock = document.createElement("time");
  clock.textContent = new Date(1000 * time).toLocaleTimeString([], { hourCycle: "h23" });
  entry.append(clock, text);
  if (kind === "refused") entry.dataset.state = "bad";
  if (["lost", "occluded", "found"].includes(kind)) {
    // A flickering target must not push the answers to requests off the list.
    entry.dataset.about = id;
    [...$("events").children].find((other) => other.dataset.about === id)?.remove();
  }
  $("events").prepend(entry);
  $("events").children[SHOWN_EVENTS]?.remove();
  if (kind === "refused" && isNews) say(text);
  const known = [...$("names").options].some((option) => option.value === id);
  if (["saved", "recalled"].includes(kind) && !known) $("names").append(new Option("", id));
}

// Showing

function drawBoxes(pen) {
  pen.font = "600 13px system-ui, sans-serif";
  for (const { id, box, score } of shown.boxes) {
    const tone = colour(id === status.primary ? "yellow" : "blue");
    picture.outline(pen, box, tone);
    const text = `${[...id].slice(0, TAG_CHARACTERS).join("")}  ${score?.toFixed(2) ?? ""}`;
    const [left, top, , height] = picture.boxOnScreen(box), width = pen.measureText(text).width + 10;
    const x = clamp(left - 2, 0, picture.room[0] - width), y = top > 22 ? top - 21 : top + height + 2;
    pen.fillStyle = tone;
    pen.fillRect(x, y, width, 19);
    pen.fillStyle = "#000";
    pen.fillText(text, x + 5, y + 14);
  }
}

// Entries are kept and not rebuilt, or a button would vanish between the press and the release.
function renderTargets() {
  for (const [id, row] of rows) {
    if (!status.targets.some((target) => target.id === id)) rows.delete(id) && row.remove();
  }
  for (const { id, state, score } of status.targets) {
    if (!rows.has(id)) {
      const row = $("target").content.firstElementChild.cloneNode(true);
      row.querySelector(".id").textContent = row.title = id;
      row.querySelector(".save").onclick = () => request("save", { id }, "Not saved");
      row.querySelector(".drop").onclick = () => request("drop", { id }, "Not dropped");
      rows.set(id, $("targets").appendChild(row));
    }
    const row = rows.get(id), primary = id === status.primary;
    const words = linkDown ? ["unknown"] : [state, score?.toFixed(2)];
    row.classList.toggle("primary", primary);
    row.dataset.state = linkDown ? "" : state;
    setText(row.querySelector(".state"), words.filter(Boolean).join(" · "));
  }
}

function render() {
  const now = performance.now(), age = newest ? now - newest.came : 0;
  const stale = age > Math.max(STALE_MS, 1000 * STALE_INTERVALS * status.interval);
  const old = stale ? `This picture is ${(age / 1000).toFixed(age < 10_000 ? 1 : 0)} s old.` : "";
  const [tone, word] = linkDown ? ["bad", "No connection"] : !newest ? ["waiting", "No picture"]
    : stale ? ["bad", "Stale"] : editor.dragging ? ["waiting", "Held"] : ["live", "Live"];
  document.title = `Live: ${status.title}`;
  setText($("source"), status.title);
  setText($("freshness"), word);
  $("freshness").dataset.state = tone;
  $("picture").classList.toggle("stale", stale);
  setText($("alarm"), [old, linkDown || status.problem].filter(Boolean).join(" "));
  setText($("message"), now < message.until ? message.text : "");
  setText($("hint"), word === "No picture" ? "Waiting for the camera."
    : word === "Live" && !status.targets.length ? "Drag a box round what to follow." : "");
  $("confidence").setAttribute("aria-pressed", confidence);
  $("name").placeholder = status.primary ?? DEFAULT_ID;
  setText($("effect"), `A drag ${rows.has(chosenId()) ? "replaces" : "marks"} “${chosenId()}”.`);
  renderTargets();
  // Once there has been a follower, its stop button stays.
  if (status.follower !== null) $("follower").hidden = false;
  const follower = linkDown ? "unknown" : status.follower ?? "gone";
  setText($("follower-state"), follower);
  $("follower-state").dataset.state = follower;
  $("enable").disabled = follower !== "disabled";
}

// Keys and buttons

function stop() {
  if (!$("follower").hidden) request("stop", {}, "THE ROBOT MAY NOT HAVE STOPPED", Infinity);
}

const ACTIONS = {
  ...Object.fromEntries(ZOOM_BUTTONS.map((name) => [name, () => picture.press(name)])),
  confidence: () => { confidence = !confidence; },
  another: () => {
    let number = 1;
    while (rows.has(`${number}`)) number += 1;
    $("name").value = number;
  },
  recall: () => request("recall", { id: chosenId() }, "Not recalled"),
  enable: () => request("enable", { clock: status.clock }, "Not enabled"),
  stop,
};
bindControls(Object.keys(ACTIONS), { ...ZOOM_KEYS, c: "confidence" }, (name, event) => {
  ACTIONS[name](event);
  render();
});
// A stop does not wait for the release, and Space stops whichever button has the focus.
$("stop").onpointerdown = stop;
document.addEventListener("keydown", (event) => {
  if (event.key !== " " || event.target.matches("input") || $("follower").hidden) return;
  event.preventDefault();
  event.target.blur();
  if (!event.repeat) stop();
});
$("name").onkeydown = (event) => event.key === "Enter" && $("name").blur();

setInterval(render, TICK_MS);
watch();
