// Node loads this first in an order's checks. It gives a test runner our reporter.
const path = require("path");
const { chosenFiles } = require("./events.cjs");

const ours = (name) => path.join(__dirname, name);
const words = process.argv.slice(2);
const has = (option) => words.some((word) => word.split("=")[0] === option);

// Options go last, since some take every word that follows them.
function addOptions(...options) {
  const end = process.argv.indexOf("--", 2);
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...options);
}

function dropBail() {
  const at = process.argv.findIndex((word) => /^(-b|--bail(=\w+)?)$/.test(word));
  if (at > 1) process.argv.splice(at, /^\d+$/.test(process.argv[at + 1]) ? 2 : 1);
}

// The files to measure, unless the check does so itself.
const watched = words.some((word) => /^--.*coverage/i.test(word)) ? [] : (process.env.HUB_JS_WATCHED || "").split("\n");
const patterns = watched.filter(Boolean).map((file) => path.relative("", file).replace(/[()[\]{}*?!]/g, "\\$&"));
const coverageFolder = path.join(process.env.HUB_JUNIT_DIR || "", `istanbul.${process.pid}`);

function isInstalled(name) {
  try {
    return Boolean(require.resolve(name, { paths: [process.cwd()] }));
  } catch {
    return false;
  }
}

function vitest() {
  if (["bench", "list", "init"].includes(words[0])) return;
  const shown = has("--reporter") ? [] : ["--reporter=default"];
  const files = chosenFiles();
  if (files.length && !has("--passWithNoTests")) addOptions("--passWithNoTests=true");
  const provider = patterns.length && ["v8", "istanbul"].find((name) => isInstalled(`@vitest/coverage-${name}`));
  if (provider) {
    const settings = ["enabled=true", `provider=${provider}`, "reporter=json", `reportsDirectory=${coverageFolder}`];
    addOptions(...[...settings, ...patterns.map((one) => `include=${one}`)].map((one) => `--coverage.${one}`));
  }
  dropBail();
  // Older versions wait for changes even with no terminal.
  if (!has("--run")) addOptions("--run=true");
  addOptions(...shown, `--reporter=${ours("vitest.mjs")}`, ...files);
}

function jest() {
  const shown = has("--reporters") ? [] : ["--reporters=default"];
  const files = chosenFiles().map((file) => file.replace(/[^\w/-]/g, "\\$&"));
  if (files.length) process.argv.splice(2, 0, ...files);
  if (patterns.length) {
    addOptions("--coverage=true", "--coverageReporters=json", `--coverageDirectory=${coverageFolder}`);
    // Unlike Babel's way of measuring, V8's leaves the code as it is.
    addOptions("--coverageProvider=v8", ...patterns.map((one) => `--collectCoverageFrom=${one}`));
  }
  dropBail();
  process.argv = process.argv.filter((word) => !/^--watch(All)?(=\w+)?$/.test(word));
  addOptions("--watchAll=false", ...shown, `--reporters=${ours("jest.cjs")}`);
}

const RUNNERS = [
  [/\/vitest(\.mjs)?$/, vitest],
  [/\/(jest|react-scripts\/scripts\/test)(\.js)?$/, jest],
  [/\/ava(\/entrypoints\/cli\.m?js)?$/, () => has("--tap") || addOptions("--tap")],
];

if (!process.env.HUB_INSIDE_TESTS && !process.env.PYTEST_CURRENT_TEST) {
  const program = process.argv[1] || "";
  if (/\/_?mocha(\.c?js)?$|\/mocha\/lib\/cli(\/cli(\.c?js)?)?$/.test(program)) require("./mocha.cjs");
  RUNNERS.find(([pattern]) => pattern.test(program))?.[1]();
}
