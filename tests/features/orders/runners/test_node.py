import json

import pytest
from support.runners import message, outcomes

from hub_checks.features.orders.runners import results

pytestmark = pytest.mark.slow
TESTS = """
describe("half", () => {
  it("is wrong", () => { throw new Error("not 3"); });
  it("rounds", () => {});
  it("rounds", () => {});
  it.skip("waits", () => {});
});
"""
EXPECTED = {
    "test/a.test.js::half::is wrong": "failed",
    "test/a.test.js::half::rounds": "passed",
    "test/a.test.js::half::rounds #2": "passed",
    "test/a.test.js::half::waits": "skipped",
}
UNLOADED = {"test/b.test.js": "unloaded"}
OWN = 'const { describe, it } = require("node:test");'


def commit_with(project, script, preface=""):
    project.needs_node_packages()
    package = json.dumps({"scripts": {"test": script}})
    project.commit(
        {"package.json": package, "test/a.test.js": preface + TESTS, "test/b.test.js": "missing();"}
    )


@pytest.mark.long
@pytest.mark.parametrize("script", ["vitest --globals --bail 1", "jest -i --bail"])
def test_behind_npm(project, script):
    commit_with(project, script)
    with project.copy() as copy:
        check = copy.run("npm test")
        assert (outcomes(check), check.runners) == (EXPECTED | UNLOADED, script.split()[:1])
        assert "not 3" in message(check, "test/a.test.js::half::is wrong")
        assert "missing is not defined" in message(check, "test/b.test.js")
        assert outcomes(copy.run(script, only=[results.Test("test/a.test.js", "", "")])) == EXPECTED


def test_mocha(project):
    commit_with(project, "mocha")
    with project.copy() as copy:
        assert outcomes(copy.run("npm test")) == UNLOADED
        check = copy.run("mocha --bail --reporter tap test/a.test.js")
    assert outcomes(check) == EXPECTED
    assert message(check, "test/a.test.js::half::is wrong") == "not 3"


@pytest.mark.parametrize(
    "options", ["", "--test-reporter=tap", "--test-reporter junit --test-reporter-destination a.xml"]
)
def test_nodes_own_runner(project, options):
    commit_with(project, f"node --test {options}", OWN)
    check = project.run("npm test")
    assert outcomes(check) == EXPECTED | UNLOADED
    assert "missing is not defined" in message(check, "test/b.test.js")


def test_jest_tells_the_lines_that_no_test_ran(project):
    commit_with(project, "jest -i c.test")
    code = "module.exports = (a) => {\n  if (a < 0) {\n    // Why.\n    return 0;\n  }\n  return a;\n};\n"
    project.commit({"half.js": code, "test/c.test.js": 'it("halves", () => { require("../half")(1); });'})
    assert project.run("npm test", cover={"half.js": range(3, 7)}).missed == {"half.js": {4}}
