// A reporter for Node's own test runner.
const path = require("path");
const { Events } = require("./events.cjs");

function outcomeOf(type, { todo, skip }) {
  if (todo !== undefined && todo !== false) return "xfailed";
  if (type === "test:fail") return "failed";
  return skip === undefined || skip === false ? "passed" : "skipped";
}

module.exports = async function* (source) {
  const events = process.env.HUB_INSIDE_TESTS ? undefined : new Events("node");
  const names = [];
  const complaints = {};
  const filesWithTests = new Set();
  for await (const { type, data } of source) {
    if (type === "test:start") names.splice(data.nesting, Infinity, data.name);
    if (type === "test:stderr") complaints[data.file] = `${complaints[data.file] || ""}${data.message}\n`.slice(-4000);
    if (!events || (type !== "test:pass" && type !== "test:fail")) continue;
    const file = data.file?.replace(/^file:\/\/(.*)/, (_, rest) => decodeURIComponent(rest));
    const error = data.details?.error;
    const own = [...names.slice(0, data.nesting), data.name];
    if (!data.nesting && path.resolve(data.name) === file) {
      // It stands for a file that declared no test, or that failed outside its tests.
      const why = complaints[file] ?? complaints[data.name] ?? error?.message;
      if (error && !filesWithTests.has(file)) events.add(file, [], "unloaded", why);
      else events.add(file, ["(the file itself)"], error ? "error" : "passed", error && why);
    } else if (data.details?.type !== "suite") {
      events.add(file, own, outcomeOf(type, data), error?.message);
    } else if (error && error.failureType !== "subtestsFailed") {
      events.add(file, [...own, "(the suite itself)"], "error", error.message);
    } else if (data.skip) {
      events.add(file, own, "skipped");
    }
    filesWithTests.add(file);
  }
  events?.end();
};
