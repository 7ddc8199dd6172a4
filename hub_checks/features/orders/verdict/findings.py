"""What a verification found, and how the ledger keeps it."""

import json
import os
import re
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256

from hub_checks.scanner.display import one_line, safe

from ..events import PASS, RecordedFinding
from ..runners.results import Counts

NAMED = 10
CONCEALED = "[from a brought file]"
MOST_LINES, LONGEST_LINE, LONGEST_CODE = 30, 500, 150


@dataclass
class Finding:
    """One way in which passing checks do not mean done."""

    kind: str
    text: str
    subjects: list[str] = field(default_factory=list)
    next: str = ""
    # What the owner needs to see before waiving it, such as a test before and after.
    shows: list[str] = field(default_factory=list)
    # Something could not be found out, as opposed to being wrong.
    is_doubt: bool = False
    # Identifies the work, for a finding whose waiver must not pass to other work.
    change: str = ""

    def as_record(self, repo: str) -> RecordedFinding:
        """The finding as the ledger keeps it. A waiver names its id, which covers all that was found."""
        covered = [self.text, sorted(self.subjects), *filter(None, [self.change])]
        digest = sha256(json.dumps(covered).encode()).hexdigest()[: 10 if self.change else 6]
        text = f"{self.text}: {listed(sorted(self.subjects))}" if self.subjects else self.text
        record = RecordedFinding(
            id=f"{self.kind}-{digest}", text=for_the_ledger(text, repo, 2500), is_doubt=self.is_doubt
        )
        if self.next:
            record["next"] = for_the_ledger(self.next, repo, 1000)
        if self.shows:
            record["shows"] = lines_for_the_ledger(self.shows, repo, NAMED)
        return record


@dataclass
class Report:
    """All that one verification found."""

    # The result of the checks themselves, which no waiver changes, and why they did not pass.
    checks: str = PASS
    detail: str = ""
    counts: Counts | None = None
    findings: list[Finding] = field(default_factory=list)
    evidence: list[str] = field(default_factory=list)

    def conceal(self, values: Iterable[str]) -> None:
        """Take these texts out of all that it says."""
        for value in sorted(values, key=len, reverse=True):
            self.detail = self.detail.replace(value, CONCEALED)
            lists = (lines for finding in self.findings for lines in (finding.subjects, finding.shows))
            for lines in (self.evidence, *lists):
                lines[:] = [line.replace(value, CONCEALED) for line in lines]


def listed(names: Iterable[object], most: int = NAMED) -> str:
    """The first few names, and how many more there are."""
    texts = list(dict.fromkeys(map(str, names)))
    shown = ", ".join(one_line(text, 200) for text in texts[:most])
    return f"{shown}, and {len(texts) - most} more" if len(texts) > most else shown


def contrast(before: str, after: str) -> str:
    """Two pieces of code, each shown from a little before where they differ."""
    before, after = (" ".join(safe(text).split()) for text in (before, after))
    if max(len(before), len(after)) > LONGEST_CODE:
        pairs = enumerate(zip(before, after, strict=False))
        shared = next((at for at, (old, new) in pairs if old != new), min(len(before), len(after)))
        start = before.rfind(" ", 0, max(shared - LONGEST_CODE // 3, 0))
        if start > 0:
            before, after = f"...{before[start:]}", f"...{after[start:]}"
    return f"Before: {quoted(before)} After: {quoted(after)}"


def quoted(code: str) -> str:
    return f"`{one_line(code, LONGEST_CODE)}`" if code.strip() else "nothing"


def lines_for_the_ledger(lines: list[str], repo: str, most: int = MOST_LINES) -> list[str]:
    kept = [for_the_ledger(line, repo, LONGEST_LINE) for line in lines[:most]]
    if len(lines) > most:
        kept.append(f"{len(lines) - most} more lines are in the log")
    return kept


def for_the_ledger(text: str, repo: str, longest: int) -> str:
    """One masked line without this machine's paths, since the ledger is committed."""
    temporary = re.escape(os.path.realpath(tempfile.gettempdir()))
    text = re.sub(rf"{temporary}/hub-checks-\d+/hub-check-\w+/", "", text).replace(
        repo, os.path.basename(repo)
    )
    return one_line(re.sub(rf"{re.escape(os.path.expanduser('~'))}(?=/\w|/\.)", "~", text), longest)
