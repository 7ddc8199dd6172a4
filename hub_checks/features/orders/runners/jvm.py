"""Maven and Gradle. Both write JUnit reports by themselves, which junit.py finds."""

import re
from collections.abc import Iterator

from .request import Request
from .results import Outcome, Report, Result, Test

COMPILE_ERROR = re.compile(
    r"^(?:\[ERROR\] |e: (?:file://)?|(?=.*: error: ))(/.+?\.(?:java|kt|scala|groovy)):[\[( \d,:)\]]+(.*)",
    re.M,
)


def arrange(request: Request) -> None:
    # Their build caches would restore an earlier run's reports, and a daemon would outlive the copy.
    request.add("GRADLE_OPTS", "-Dorg.gradle.caching=false", "-Dorg.gradle.daemon=false")
    request.add("GRADLE_OPTS", "-Dorg.gradle.continue=true")
    request.add("MAVEN_OPTS", "-Dmaven.build.cache.enabled=false")


def read(request: Request, output: str) -> Iterator[Report]:
    """The files that did not compile, in a build that was to run tests."""
    if not re.search(r"COMPILATION ERROR|Compilation (failed|error)", output):
        return
    runner = "maven" if "[ERROR]" in output else "gradle"
    for path, message in COMPILE_ERROR.findall(output):
        yield Report(runner, {Test(request.relative(path), "", ""): Result(Outcome.UNLOADED, message)})
