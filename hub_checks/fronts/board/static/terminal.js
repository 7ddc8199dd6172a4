// An agent's pane in xterm.js. The board sends whole screens, and gets what is typed.
import { byId, isAnswering, say } from "./status.js";

const AGENT_GONE = 4000;
const AGAIN_MS = 1000;
const KEYS = { Escape: "\x1b", Tab: "\t", Up: "\x1b[A", Down: "\x1b[B", Enter: "\r", "Ctrl-C": "\x03" };
const holder = byId("terminal");
let socket;

function paint(terminal, { columns, rows, lines, cursor }) {
  terminal.resize(columns, rows);
  // As large as fits, but still legible: a phone scrolls sideways.
  terminal.options.fontSize = Math.max(10, Math.min(15, Math.floor((holder.clientWidth - 16) / columns / 0.61)));
  const ending = cursor ? `\x1b[${cursor[1] + 1};${cursor[0] + 1}H\x1b[?25h` : "";
  terminal.write(`\x1b[?25l\x1b[0m\x1b[2J\x1b[H${lines.join("\r\n")}${ending}`);
}

function connect(terminal) {
  const address = new URL(`socket?${new URLSearchParams({ of: holder.dataset.of })}`, location.href);
  address.protocol = "ws:";
  socket = new WebSocket(address);
  socket.onmessage = (event) => paint(terminal, JSON.parse(event.data));
  socket.onclose = ({ code }) => {
    if (code === AGENT_GONE) say("The agent has ended.", false);
    else setTimeout(connect, AGAIN_MS, terminal);
  };
}

function type(text) {
  if (socket.readyState === WebSocket.OPEN && isAnswering()) socket.send(text);
  else say("The terminal is not connected, so that was not typed.", false);
}

async function start() {
  const response = await fetch("library/xterm.js");
  if (!response.ok) throw new Error(await response.text());
  document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href: "library/xterm.css" }));
  await import("../library/xterm.js");
  const theme = { background: "#0d0f13", foreground: "#d5d9e0" };
  const fontFamily = 'ui-monospace, Menlo, "DejaVu Sans Mono", monospace';
  const terminal = new Terminal({ theme, fontFamily, scrollback: 0, minimumContrastRatio: 4.5 });
  terminal.open(holder);
  // So that a paste comes as one.
  terminal.write("\x1b[?2004h");
  terminal.attachCustomKeyEventHandler((event) => {
    if (event.key !== "F6") return true;
    event.preventDefault();
    byId("terminal-keys").firstElementChild.focus();
    return false;
  });
  terminal.onData(type);
  byId("terminal-keys").onclick = ({ target }) => target.matches("button") && type(KEYS[target.textContent]);
  connect(terminal);
  terminal.focus();
}

start().catch((error) => (holder.textContent = `The terminal cannot be shown: ${error.message}`));
