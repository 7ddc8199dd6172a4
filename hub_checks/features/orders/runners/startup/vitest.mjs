// A reporter for Vitest.
import events from "./events.cjs";

const reason = (errors) => (errors || []).map((error) => error.message ?? error).join("\n");

export default class {
  onInit() {
    process.env.HUB_INSIDE_TESTS = "1";
    this.events = new events.Events("vitest");
  }

  // Since Vitest 3.
  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map((module) => module.task), errors);
  }

  onFinished(files = [], errors = []) {
    if (this.isDone) return;
    this.isDone = true;
    for (const file of files) {
      // A file may run once in each project, and once more for its types.
      const project = [file.projectName, file.meta?.typecheck && "types"].filter(Boolean);
      if (!file.tasks.length && file.result?.state === "fail") {
        this.events.add(file.filepath, [], "unloaded", reason(file.result.errors));
      } else {
        this.addSuite(file.filepath, project, file);
      }
    }
    if (errors.length) this.events.add("", ["(the run itself)"], "error", reason(errors));
    this.events.end();
  }

  addSuite(file, names, suite) {
    if (suite.result?.errors?.length) {
      this.events.add(file, [...names, "(the suite itself)"], "error", reason(suite.result.errors));
    }
    for (const task of suite.tasks) {
      const { state, errors, retryCount } = task.result || {};
      const own = [...names, task.name];
      if (task.tasks) this.addSuite(file, own, task);
      else if (state === "fail") this.events.add(file, own, "failed", reason(errors));
      else if (state !== "pass") this.events.add(file, own, "skipped");
      else this.events.add(file, own, task.fails ? "xfailed" : "passed", "", retryCount > 0);
    }
  }
}
