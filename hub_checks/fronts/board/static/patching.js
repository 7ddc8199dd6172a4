// Brings a part of the page up to date by changing only what differs, so focus, typing and scrolling stay.

// A node is only ever reused for the same thing, so no button or choice comes to stand for another.
function key(node) {
  if (node.nodeName === "FORM") {
    const hidden = [...node.querySelectorAll("[type=hidden]")].map((input) => input.value);
    return JSON.stringify([node.getAttribute("action"), ...hidden]);
  }
  return `${node.nodeName}#${node.id || (node.nodeName === "OPTION" ? node.value : "")}`;
}

export function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  // A script has filled it, or it changes only when the reader asks.
  if (old.matches("[data-own], [data-still]")) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (["open", "aria-busy", "aria-disabled"].includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  patchChildren(old, fresh);
}

export function patchChildren(old, fresh) {
  const refusal = old.querySelector(":scope > output");
  const spare = Map.groupBy([...old.childNodes].filter((node) => node !== refusal), key);
  const pairs = [...fresh.childNodes].map((node) => [spare.get(key(node))?.shift(), node]);
  for (const node of [...spare.values()].flat()) node.remove();
  // Moving a node would take the focus from it, so the others move around the one that has it.
  const active = pairs.findIndex(([kept]) => kept?.contains(document.activeElement));
  let next = refusal;
  for (const [at, [kept, node]] of [...pairs.entries()].reverse()) {
    if (kept) patch(kept, node);
    const placed = kept ?? node;
    if (at !== active && (placed.parentNode !== old || placed.nextSibling !== next)) old.insertBefore(placed, next);
    next = placed;
  }
}
