"""Telling that tests ran although no adapter has their results, so that it never passes for "no tests"."""

import re

from .results import Report

# The line with which each runner sums up.
SUMMARIES = {
    "pytest": r"=* ?\d+ (passed|failed|skipped)\b.* in [\d.]+ ?s",
    "unittest": r"Ran \d+ tests? in ",
    "go": r"(ok  |FAIL)\t\S+\t([\d.]+s|\(cached\))",
    "cargo": r"test result: \w+\. \d+ passed| +Summary \[.*\] \d+ tests? run",
    "vitest": r" *Test Files +\d+ ",
    "jest": r"Tests: +\d+ .*total",
    "mocha": r" +\d+ passing \(",
    "node": r"[#\u2139] tests \d+$",
    "rspec": r"\d+ examples?, \d+ failures?",
    "phpunit": r"OK \(\d+ tests?, |Tests: \d+, Assertions: ",
    "maven": r"(\[\w+\] )?Tests run: \d+, ",
    "gradle": r"(> Task )?(:\S+)?:test( UP-TO-DATE| FROM-CACHE| FAILED)?$",
    "ctest": r"\d+% tests passed, ",
    "prove": r"Files=\d+, Tests=\d+",
    "a test runner": r"\d+ (runs|tests|specs|doctests|scenarios?),? .*\d+ (fail|pass)|ok \| \d+ passed"
    r"|Ran \d+ tests? across |\s*Executed \d+ (tests?|of|out of) |(Passed|Failed)! +- Failed: "
    r"|\[  PASSED  \] \d+ test|All tests passed|.*: All tests passed!| +\d+ passed \(|Success! \d+ passed",
}
# For a check whose output is hidden.
COMMANDS = re.compile(
    r"(?:^|[;&|(]|\brun |\bexec |\bnpx |-m )\s*(?:\w+=\S* +)*(?:\S*/)?"
    r"(pytest|vitest|jest|mocha|rspec|phpunit|ctest|(?:go|cargo|dotnet|mix|swift|deno|bun|bazel|gradlew?|mvnw?)"
    r"(?=(?: +-\S+)* +test(?!\S)))(?![\w./-])(?!.*(?:--version|--help|--no-run|--list))"
)
QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")


def report(command: str, output: str, read: set[str]) -> Report | None:
    """A doubt about a runner that is not among those that were read. JUnit XML or TAP may be any runner's."""
    if read & {"junit", "tap"}:
        return None
    printed = (name for name, line in SUMMARIES.items() if re.search(f"^(?:{line})", output, re.MULTILINE))
    named = [] if read else COMMANDS.findall(QUOTED.sub("", command))
    if runner := next((name for name in (*printed, *named) if name not in read), ""):
        advice = "have it write JUnit XML into $HUB_JUNIT_DIR, or print TAP"
        return Report(runner, {}, f"{runner} ran, but its results could not be read; {advice}")
    return None
