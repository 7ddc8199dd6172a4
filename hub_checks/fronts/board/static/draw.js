// Runs in the diagrams' frame, and answers a diagram's text with its SVG.
"use strict";

let ready;
let count = 0;

function load(library) {
  const src = URL.createObjectURL(new Blob([library], { type: "text/javascript" }));
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
}

addEventListener("message", async ({ data, ports: [port], source }) => {
  if (source !== parent) return;
  try {
    await (ready ??= load(data.library));
    mermaid.initialize({ startOnLoad: false, securityLevel: "strict", theme: "neutral", htmlLabels: false });
    const holder = document.createElement("template");
    holder.innerHTML = (await mermaid.render(`diagram-${++count}`, data.source)).svg;
    // A picture needs well-formed XML, and a size of its own.
    const svg = holder.content.firstElementChild;
    for (const side of ["width", "height"]) svg.setAttribute(side, svg.viewBox.baseVal[side]);
    port.postMessage({ svg: new XMLSerializer().serializeToString(svg) });
  } catch (error) {
    port.postMessage({ problem: error.message ?? "Mermaid did not load" });
  }
});
