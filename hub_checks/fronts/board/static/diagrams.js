// Shows each Mermaid block as a picture. Mermaid runs in a frame of its own, and the picture runs nothing.

let frame;

async function openFrame() {
  const response = await fetch("library/mermaid.min.js");
  if (!response.ok) throw new Error(await response.text());
  const library = await response.blob();
  const made = Object.assign(document.createElement("iframe"), { src: "diagram", className: "drawing", ariaHidden: "true", tabIndex: -1 });
  await new Promise((loaded) => document.body.append(Object.assign(made, { onload: loaded })));
  return { made, library };
}

async function draw(source) {
  const { made, library } = await (frame ??= openFrame());
  const { port1, port2 } = new MessageChannel();
  made.contentWindow.postMessage({ library, source }, "*", [port2]);
  const { svg, problem } = await new Promise((answered) => (port1.onmessage = (event) => answered(event.data)));
  if (problem) throw new Error(problem);
  return svg;
}

export async function drawAll() {
  for (const figure of document.querySelectorAll(".diagram:not([data-tried])")) {
    if (figure.dataset.tried) continue;
    figure.dataset.tried = "yes";
    try {
      const src = `data:image/svg+xml,${encodeURIComponent(await draw(figure.textContent))}`;
      figure.replaceChildren(Object.assign(new Image(), { src, alt: figure.textContent }));
    } catch (error) {
      const textContent = `The diagram is not drawn: ${error.message}`;
      figure.append(Object.assign(document.createElement("figcaption"), { textContent, className: "quiet" }));
    }
  }
}
