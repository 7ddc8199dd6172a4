// A reporter for Jest.
const { Events } = require("./events.cjs");

module.exports = class {
  onRunStart() {
    process.env.HUB_INSIDE_TESTS = "1";
    this.events = new Events("jest");
  }

  onTestResult(_, { testFilePath: file, testResults: tests, testExecError: error, failureMessage }) {
    if (error && tests.length) this.events.add(file, ["(the suite itself)"], "error", error.message);
    else if (error) this.events.add(file, [], "unloaded", error.message || failureMessage);
    for (const test of tests) {
      const passed = test.failing ? "xfailed" : "passed";
      const outcome = { passed, failed: "failed" }[test.status] || "skipped";
      const isFlaky = outcome === "passed" && test.invocations > 1;
      this.events.add(file, [...test.ancestorTitles, test.title], outcome, test.failureMessages.join("\n"), isFlaky);
    }
  }

  onRunComplete() {
    this.events.end();
  }
};
