// Writing a runner's results for runners/events.py.
const { openSync, readFileSync, writeSync } = require("fs");
const path = require("path");

const { HUB_JUNIT_DIR: folder, HUB_SCRATCH: top } = process.env;

// The full paths of the files to run; none if all are to run.
exports.chosenFiles = () => {
  const tests = JSON.parse(readFileSync(path.join(folder, "chosen.json"), "utf8"));
  return [...new Set(tests.map(([file]) => path.join(top, file)))];
};

exports.Events = class {
  constructor(runner) {
    const name = `${runner}.${process.pid}${Math.random().toString(16).slice(2)}.events`;
    this.file = openSync(path.join(folder, name), "a");
  }

  // `names` are the test's suites and then its own name; none for a whole file.
  add(file, names, outcome, why = "", isFlaky = false) {
    const row = [file || "", names.slice(0, -1).join("::"), names[names.length - 1] || ""];
    const text = JSON.stringify([...row, outcome, String(why).slice(0, 4000), isFlaky]);
    writeSync(this.file, `${text}\n`);
  }

  end() {
    writeSync(this.file, "end\n");
  }
};
