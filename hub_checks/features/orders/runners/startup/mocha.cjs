// Has Mocha report each test, beside whichever reporter it has.
const { realpathSync } = require("fs");
const { createRequire } = require("module");
const { Events, chosenFiles } = require("./events.cjs");

function listen(runner) {
  const events = new Events("mocha");
  const add = (test, outcome, error) => {
    const isFlaky = outcome === "passed" && test.currentRetry() > 0;
    events.add(test.file || test.parent?.file, test.titlePath(), outcome, error?.message, isFlaky);
  };
  runner.on("pass", (test) => add(test, "passed"));
  runner.on("pending", (test) => add(test, "skipped"));
  runner.on("fail", (test, error) => add(test, test.type === "hook" ? "error" : "failed", error));
  runner.once("end", () => events.end());
}

function install(Mocha) {
  const { run, loadFilesAsync } = Mocha.prototype;

  Mocha.prototype.loadFilesAsync = async function (...args) {
    const chosen = chosenFiles();
    let loading;
    // A file that is not chosen may set up the others, so it is loaded all the same.
    this.suite.on("pre-require", (_, file) => (loading = file));
    try {
      await loadFilesAsync.apply(this, args);
    } catch (error) {
      const events = new Events("mocha");
      events.add(loading, [], "unloaded", error?.message);
      events.end();
      throw error;
    }
    if (chosen.length) this.suite.suites = this.suite.suites.filter((suite) => chosen.includes(suite.file));
  };

  Mocha.prototype.run = function (...args) {
    if (process.env.HUB_INSIDE_TESTS) return run.apply(this, args);
    process.env.HUB_INSIDE_TESTS = "1";
    const goOn = (suite) => suite.bail(false).suites.forEach(goOn);
    goOn(this.suite);
    const Reporter = this._reporter;
    this._reporter = function (runner, options) {
      listen(runner);
      return new Reporter(runner, options);
    };
    return run.apply(this, args);
  };
}

try {
  install(createRequire(realpathSync(require.resolve(process.argv[1])))("mocha"));
} catch {
  // It is some other program of that name, and its results count as unread.
}
