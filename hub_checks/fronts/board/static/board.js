// Keeps the page current, and holds its keys. The server has escaped all text already.
import { patch, patchChildren } from "./patching.js";
import { guarding } from "./presses.js";
import { askClock, byId, isAnswering, say, warn } from "./status.js";

const REFRESH_MS = 2000;
const root = document.documentElement;
let shown = "";
let asked = 0;
let isRefreshing = false;
let pageProblem = "";

async function load(address) {
  const response = await fetch(address);
  const text = await response.text();
  if (!response.headers.get("content-type").startsWith("text/html")) throw new Error(text);
  return text;
}

const parse = (text) => new DOMParser().parseFromString(text, "text/html");

async function refresh() {
  const turn = ++asked;
  isRefreshing = true;
  try {
    const text = await load(location.href);
    pageProblem = "";
    if (turn === asked && text !== shown) show(parse((shown = text)));
  } catch (error) {
    pageProblem = `This page is out of date: ${error.message}`;
  }
  if (turn === asked) isRefreshing = false;
}

function show(page) {
  const still = document.querySelector("[data-still]");
  const fresh = page.querySelector("[data-still]");
  guarding(() => ["nav", "main"].forEach((id) => patch(byId(id), page.getElementById(id))));
  document.title = page.title;
  if (still && fresh && !still.isEqualNode(fresh)) {
    byId("show-news").className = "primary due";
    byId("show-news").onclick = () => {
      patchChildren(still, fresh);
      byId("show-news").className = "primary";
    };
  }
  drawDiagrams();
}

async function watch() {
  try {
    await askClock();
    warn(pageProblem);
    if (document.body.hasAttribute("data-live") && !isRefreshing) refresh();
  } catch {
    // It has said so.
  }
  setTimeout(watch, document.hidden && isAnswering() ? 5 * REFRESH_MS : REFRESH_MS);
}

function drawDiagrams() {
  if (document.querySelector(".diagram")) import("./diagrams.js").then((module) => module.drawAll());
}

// Some links open over the page, so that the reader's place in it stays.
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-peek]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  say("Looking…");
  try {
    const page = parse(await load(link.href));
    guarding(() => {
      byId("peek").lastChild.replaceChildren(...page.getElementById("main").childNodes);
      byId("peek").showModal();
    });
    say("");
  } catch (error) {
    say(error.message, false);
  }
});

// A diff is one stop for the Tab key, and the arrows move between its changed lines.
function moveInDiff(event) {
  const links = [...event.target.closest(".diff").querySelectorAll("a")];
  const next = links[links.indexOf(event.target) + (event.key === "ArrowDown" ? 1 : -1)];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

document.addEventListener("keydown", (event) => {
  if (byId("peek").open || event.target.closest("#terminal")) return;
  if (event.key === "Escape") {
    document.activeElement.blur();
    say("");
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select, textarea")) return;
  if (["ArrowDown", "ArrowUp"].includes(event.key) && event.target.closest(".diff")) {
    moveInDiff(event);
  } else if (event.key === "/") {
    event.preventDefault();
    document.querySelector("[type=search]").focus();
  } else if (/^[1-9]$/.test(event.key) && document.body.dataset.view !== "terminal") {
    byId("nav").children[event.key - 1]?.click();
  }
});

byId("theme").addEventListener("click", () => {
  const isDark = (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
  root.dataset.theme = localStorage.theme = isDark ? "light" : "dark";
});
if (localStorage.theme) root.dataset.theme = localStorage.theme;
say(sessionStorage.said ?? "");
delete sessionStorage.said;
// The second half of a double click on a link must not land here.
guarding(drawDiagrams, true);
document.addEventListener("pressed", refresh);
document.addEventListener("visibilitychange", () => document.body.hasAttribute("data-live") && refresh());
// An approval's check is soon done.
setTimeout(watch, document.querySelector(".approval :disabled") ? REFRESH_MS / 5 : REFRESH_MS);
