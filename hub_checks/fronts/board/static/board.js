// Keeps the page current and sends its forms. The server has escaped all text already.
"use strict";

const REFRESH_MS = 2000;
const TOAST_MS = 8000;
const root = document.documentElement;
const byId = (id) => document.getElementById(id);
let shown = "";
let asked = 0;
let toastTimer;

// Changes only what differs, so focus, typing, scrolling and open sections stay. A node with an id is never
// reused for another, so a button cannot come to stand for a different approval.
function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || name === "aria-busy" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const key = (node) => `${node.nodeName}#${node.id ?? ""}`;
  const spare = Map.groupBy(old.childNodes, key);
  const pairs = [...fresh.childNodes].map((node) => [spare.get(key(node))?.shift(), node]);
  for (const node of [...spare.values()].flat()) node.remove();
  // Moving a node would take the focus from it, so the others move around the one that has it.
  const active = pairs.findIndex(([kept]) => kept?.contains(document.activeElement));
  let next = null;
  for (const [at, [kept, node]] of [...pairs.entries()].reverse()) {
    if (kept) patch(kept, node);
    const placed = kept ?? node;
    if (at !== active && (placed.parentNode !== old || placed.nextSibling !== next)) old.insertBefore(placed, next);
    next = placed;
  }
}

async function refresh() {
  const turn = ++asked;
  let problem = "";
  try {
    const response = await fetch(location.href);
    const text = await response.text();
    if (turn !== asked) return;
    if (!response.headers.get("content-type").startsWith("text/html")) {
      problem = `This page is out of date: ${text}`;
    } else if (text !== shown) {
      const page = new DOMParser().parseFromString(text, "text/html");
      for (const id of ["nav", "main"]) patch(byId(id), page.getElementById(id));
      document.title = page.title;
      shown = text;
    }
  } catch {
    problem = "The board has stopped, so this page is out of date. Start it again with bin/hub board.";
  }
  byId("offline").hidden = !problem;
  byId("offline").textContent = problem;
}

async function keepCurrent() {
  await refresh();
  setTimeout(keepCurrent, document.hidden ? 5 * REFRESH_MS : REFRESH_MS);
}

function toast(text, isGood, isBrief = isGood) {
  Object.assign(byId("toast"), { textContent: text, className: isGood ? "" : "bad" });
  clearTimeout(toastTimer);
  if (isBrief) toastTimer = setTimeout(() => (byId("toast").textContent = ""), TOAST_MS);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.hasAttribute("data-action")) return;
  event.preventDefault();
  const body = new URLSearchParams(new FormData(form));
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.ariaBusy = "true";
  toast(form.dataset.meanwhile ?? "", true, false);
  try {
    const response = await fetch(form.action, { method: "POST", body });
    toast(await response.text(), response.ok);
    if (response.ok) form.reset();
  } catch {
    toast("The board did not answer, so it is unknown whether that was done.", false);
  }
  form.ariaBusy = null;
  refresh();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    document.activeElement.blur();
    toast("", true);
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  if (event.key === "/") {
    event.preventDefault();
    document.querySelector("[type=search]").focus();
  } else if (/^[1-9]$/.test(event.key)) {
    byId("nav").children[event.key - 1]?.click();
  }
});

byId("toast").addEventListener("click", () => toast("", true));
byId("theme").addEventListener("click", () => {
  const isDark = (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
  root.dataset.theme = localStorage.theme = isDark ? "light" : "dark";
});
if (localStorage.theme) root.dataset.theme = localStorage.theme;
// Results stay put while they are read.
if (document.body.dataset.view !== "search") {
  setTimeout(keepCurrent, REFRESH_MS);
  document.addEventListener("visibilitychange", refresh);
}
