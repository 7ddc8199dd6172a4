import pytest
from features.orders.conftest import FILES, Job
from support.shell import commit, git, new_repo

from hub_checks.features.orders.clean_copy import Setup
from hub_checks.features.orders.events import CHANGE, Terms
from hub_checks.features.orders.verdict import examining
from hub_checks.features.orders.verdict.case import Case


class Project(Job):
    """The job's project, judged with no hub."""

    def examine(self, check="pytest", about="", **given):
        """The kinds of the findings, or the result of checks that did not pass. `said` has all its words."""
        lists = {name: [] for name in ("bring", "paths", "after", "changes", "added_checks")}
        usual = Terms(title="", checks=[check], prepare="", has_tests=True, proof=CHANGE, **lists)
        base, scratch = git(self.repo, "rev-parse", "main"), self.repo.parent
        self.log = scratch / "log"
        self.log.write_text("")
        setup = Setup(given.get("prepare", ""), bring=given.get("bring", ()))
        places = (f"{scratch}/bases", str(self.log))
        self.report = examining.examine(
            Case("o-1", usual | given, about, str(self.repo), base, self.commit, setup, *places)
        )
        findings = [finding.as_record(str(self.repo)) for finding in self.report.findings]
        lines = [
            line
            for found in findings
            for line in (found["text"], found.get("next", ""), *found.get("shows", []))
        ]
        self.said = "\n".join([self.report.detail, *lines, *self.report.evidence])
        if self.report.checks != "pass":
            return self.report.checks
        return {finding.kind for finding in self.report.findings}

    def runs(self):
        return [
            line[3:].partition(":")[0] for line in self.log.read_text().split("\n") if line.startswith("== ")
        ]


@pytest.fixture
def project(home, tmp_path, quick_pytest):
    repo = new_repo(tmp_path / "the code")
    commit(repo, "Calc", FILES)
    return Project(None, repo)
