// The bar at the bottom: what the last press did, and whether the board still answers.

const ANSWER_MS = 3000;
export const byId = (id) => document.getElementById(id);
export const isAnswering = () => byId("offline").hidden;

export function say(text, isGood = true) {
  Object.assign(byId("toast"), { textContent: text, className: isGood ? "" : "bad" });
}

export function warn(problem) {
  Object.assign(byId("offline"), { textContent: problem, hidden: !problem });
}

// A suspended board still takes connections, so only a time limit tells it from a live one.
export async function askClock() {
  try {
    const response = await fetch("clock", { signal: AbortSignal.timeout(ANSWER_MS) });
    if (!response.ok) throw new Error(await response.text());
    return await response.text();
  } catch (error) {
    const isSilent = error.name === "TimeoutError";
    const cause = isSilent ? "does not answer" : "has stopped";
    const step = isSilent ? "If you suspended it, type fg in its terminal." : "Start it again with bin/hub board.";
    warn(`The board ${cause}, so this page is out of date. ${step}`);
    throw error;
  }
}
