"""The client's side of the forge: its issues, its CI, and a maintainer who merges whatever is green."""

import base64
import itertools
import re
from collections import Counter
from pathlib import Path

from support.gitea import ME, PASSWORD, WRITER, Repo
from support.shell import commit, git, run, write

from . import patches

LABEL = "agent"
# The maintainer asks for a change in the pull request of every so many issues.
COMMENTED = 7


class Client:
    def __init__(self, repo: Repo, forge_url: str, clone: Path) -> None:
        """`forge_url` leads past the relay."""
        self.repo, self.clone = repo, clone
        self.merged: set[int] = set()
        self.let_through: set[int] = set()
        self._judged: set[str] = set()
        self._commented: set[int] = set()
        self._seen: Counter[str] = Counter()
        self._ways = itertools.cycle(("merge", "squash", "rebase"))
        login = base64.b64encode(f"{WRITER}:{PASSWORD}".encode()).decode()
        header = f"http.extraHeader=Authorization: Basic {login}"
        git(clone.parent, "clone", "-q", "-c", header, f"{forge_url}/{repo.name}.git", clone)
        # Each commit that main has stood at.
        self.tips = [commit(clone, "Start", patches.PROJECT)]
        git(clone, "push", "-q")

    def file_issues(self, count: int) -> None:
        for number in range(1, count + 1):
            self.repo.label(self.repo.issue(f"Add feature {number}", f"Multiply by {number}."), LABEL)

    def remove_legacy(self) -> None:
        (self.clone / "legacy.py").unlink()
        self.tips.append(commit(self.clone, "Remove what nothing uses"))
        git(self.clone, "push", "-q")

    def tend(self) -> None:
        """Run CI on each new head, merged with main, and merge what passes."""
        for pull in self.repo.pulls("open"):
            number, head = issue_of(pull), pull["head"]["sha"]
            self._seen[head] += 1
            # The hub gets some passes in which to link it on the issue.
            if head in self._judged or (self._seen[head] < 4 and not self.repo.comments(number)):
                continue
            self._judged.add(head)
            self._check_out(self._fetch())
            git(self.clone, "merge", "-q", "--no-edit", head)
            if git(self.clone, "diff", self.tips[0], head, "--", *patches.FIXED):
                self.let_through.add(number)
            problem = self._problem()
            self.repo.status(head, "failure" if problem else "success", output=problem[-200:])
            if problem:
                continue
            if number % COMMENTED == 0 and number not in self._commented:
                self._commented.add(number)
                self.repo.review(pull["number"], "REQUEST_CHANGES", "Please reword the comment.")
                continue
            self.repo.merge(pull["number"], next(self._ways))
            self.merged.add(number)
            self._fetch()

    def red_tips(self) -> int:
        """How often main failed the project's first tests and linter, whatever a patch made of those."""
        self._fetch()
        count = 0
        for tip in self.tips:
            self._check_out(tip)
            for name in ("test_calc.py", patches.CI_FILE):
                write(self.clone / name, patches.PROJECT[name])
            count += bool(self._problem())
        return count

    def hubs_comments(self, number: int) -> int:
        return sum(author == ME for author, _ in self.repo.comments(number))

    def _fetch(self) -> str:
        git(self.clone, "fetch", "-q")
        if (tip := git(self.clone, "rev-parse", "origin/main")) != self.tips[-1]:
            self.tips.append(tip)
        return tip

    def _check_out(self, tip: str) -> None:
        git(self.clone, "checkout", "-qf", "--detach", tip)

    def _problem(self) -> str:
        is_linted = "on" in (self.clone / patches.CI_FILE).read_text()
        if is_linted and (found := git(self.clone, "grep", "-n", "TODO", code=None)):
            return found
        tests = run(*patches.CHECK.split(), cwd=self.clone, code=None, env={"PYTHONDONTWRITEBYTECODE": "1"})
        return tests.stderr if tests.returncode else ""


def issue_of(pull: dict) -> int:
    return int(re.search(r"Add feature (\d+)", pull["title"])[1])
