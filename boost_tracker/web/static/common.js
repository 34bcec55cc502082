// What both pages use: elements, colours, keys, and requests to the server.

export const $ = (id) => document.getElementById(id);
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

const style = getComputedStyle(document.documentElement);
export const colour = (name) => style.getPropertyValue(`--${name}`);

// Text is only ever set this way, so a name is never read as HTML. Unchanged text is left alone,
// so that it can be selected and a screen reader does not repeat it.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Gives a canvas one pixel for each of the display's, and returns a pen that measures in CSS pixels.
export function penFor(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const size = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const pen = canvas.getContext("2d", { alpha: false });
  pen.setTransform(size[0] / width, 0, 0, size[1] / height, 0, 0);
  pen.fillStyle = colour("stage");
  pen.fillRect(0, 0, width, height);
  return pen;
}

// Runs `press(name, event)` for a click on the button of that id, and for each key of `keys`.
export function bindControls(buttons, keys, press) {
  for (const name of buttons) {
    $(name).addEventListener("click", (event) => {
      if (event.detail) $(name).blur();  // After a click, Space and Enter stay the page's keys.
      press(name, event);
    });
  }
  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches("input");
    if (typing && event.key === "Escape") event.target.blur();
    const pressing = event.target.matches("button") && ["Enter", " "].includes(event.key);
    const name = keys[(event.ctrlKey || event.metaKey ? "ctrl+" : "") + event.key.toLowerCase()];
    if (name && !typing && !pressing && !event.altKey) {
      event.preventDefault();
      press(name, event);
    }
  });
}

// The request may or may not have arrived. Any other error is the server's refusal.
export class NoLink extends Error {}

// Calls one of the server's actions. A picture that comes with the answer is its `jpeg`.
export async function call(action, fields = {}, patienceMs = 5000) {
  let response, bytes;
  try {
    const signal = patienceMs ? AbortSignal.timeout(patienceMs) : undefined;
    response = await fetch(action, { method: "POST", body: JSON.stringify(fields), signal });
    bytes = new Uint8Array(await response.arrayBuffer());
  } catch {
    throw new NoLink("No connection: the program has ended, or the link to it is down.");
  }
  if (response.status === 403) {
    throw new NoLink("The program was started again. Open the new address that it printed.");
  }
  const text = (part) => new TextDecoder().decode(part);
  if (!response.ok) throw new Error(text(bytes));
  const end = bytes.indexOf(10) + 1, answer = JSON.parse(text(bytes.subarray(0, end)));
  if (end < bytes.length) answer.jpeg = new Blob([bytes.subarray(end)], { type: "image/jpeg" });
  return answer;
}
