// Sends the forms. No press lands on a button that has only just come under the pointer, or runs later.
import { askClock, say } from "./status.js";

const SETTLE_MS = 900;
const settling = new WeakMap();
const buttons = () => [...document.querySelectorAll("[data-action] button")];

// Makes a change to the page. Each button that it adds or moves takes no click for a moment.
export function guarding(change, isAllNew = false) {
  const place = (button) => {
    const { x, y } = button.getBoundingClientRect();
    return `${Math.round(x / 4)} ${Math.round(y / 4)}`;
  };
  const before = new Map(isAllNew ? [] : buttons().map((button) => [button, place(button)]));
  change();
  for (const button of buttons().filter((button) => before.get(button) !== place(button))) {
    button.ariaDisabled = "true";
    clearTimeout(settling.get(button));
    settling.set(button, setTimeout(() => (button.ariaDisabled = null), SETTLE_MS));
  }
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-action] button");
  // A key gives no count of clicks, and the focus never passes to another thing's button.
  if (!button || !event.detail || !(button.ariaDisabled || event.detail > 1)) return;
  event.preventDefault();
  if (event.detail === 1) say("That button had only just moved there, so nothing was done.");
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.closest("[data-action]")) return;
  const isEmpty = event.target.matches("input") && !event.target.value.trim();
  if (isEmpty || (event.repeat && !event.target.matches("textarea"))) event.preventDefault();
});

async function send(form, body) {
  try {
    body.set("clock", await askClock());
  } catch {
    return [false, "The board does not answer, so nothing was done."];
  }
  try {
    const response = await fetch(form.getAttribute("action"), { method: "POST", body });
    return [response.ok, await response.text()];
  } catch {
    return [false, "The board did not answer, so it is unknown whether that was done."];
  }
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.hasAttribute("data-action")) return;
  event.preventDefault();
  const body = new URLSearchParams(new FormData(form, event.submitter));
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.ariaBusy = "true";
  say(form.dataset.meanwhile);
  const [isDone, text] = await send(form, body);
  say(text, isDone);
  guarding(() => {
    form.querySelector("output")?.remove();
    // The bar at the bottom has room only for the start of a long reason.
    if (!isDone) form.append(Object.assign(document.createElement("output"), { textContent: text }));
    else form.closest("dialog")?.close();
  });
  // What was chosen stays chosen, and so does what was typed while the press ran.
  for (const field of form.querySelectorAll("input:not([type]), textarea")) {
    if (isDone && field.value === body.get(field.name)) field.value = "";
  }
  form.ariaBusy = null;
  if (isDone && form.dataset.then) {
    sessionStorage.said = text;
    location.assign(form.dataset.then);
  } else {
    document.dispatchEvent(new Event("pressed"));
  }
});
