"""Masking a session's steps, and only then capping them: half a secret would not be recognised."""

import functools
from collections.abc import Container, Iterable, Iterator

from hub_checks.adapters.hosts.steps import Kind, Step
from hub_checks.model.notes.markdown import plain
from hub_checks.scanner import labels, names
from hub_checks.scanner.scan import Finding, mask

# How many characters are kept of a text. A longer one loses its middle.
MOST_KEPT = {Kind.ERROR: 2_000, Kind.EDIT: 256_000}
MOST_KEPT_OTHERWISE = 64_000
# Starting a scan costs as much as a page of text, so texts are scanned together.
BATCH_BYTES = 500_000
BETWEEN = b"\n\n"
SHORTEST_REPEATED = 6


def masked_steps(steps: list[Step], allowed: Container[str]) -> list[Step]:
    """Mask and cap the steps in place, and return them."""
    masker = Masker(allowed)
    for step in steps:
        masker.add(step.text, step.path, step.directory, step.branch, *step.commits)
        for text in (step.added, step.removed):
            masker.add_labelled(text, step.path)
    shown = masker.finish()
    for step in steps:
        most = MOST_KEPT.get(step.kind, MOST_KEPT_OTHERWISE)
        step.text, step.added, step.removed = (
            _capped(shown[text], most) for text in (step.text, step.added, step.removed)
        )
        step.path, step.directory, step.branch = shown[step.path], shown[step.directory], shown[step.branch]
        step.commits = tuple(shown[commit] for commit in step.commits)
    return steps


class Masker:
    """Masks the texts of one session. A secret that one of them gives away is masked in all the others."""

    def __init__(self, allowed: Container[str]) -> None:
        self.allowed = allowed
        self.shown = {"": ""}
        # The mask for each value that was found.
        self.secrets: dict[str, str] = {}

    def add(self, *texts: str) -> None:
        for text in texts:
            if text not in self.shown:
                self.shown[text] = plain(text)

    def add_labelled(self, text: str, path: str) -> None:
        """Add a file's text. Its name may be all that says what it holds, as `db_password.txt` does."""
        self.add(text)
        if text and (telling := list(filter(_names_a_secret, labels.of_file(path, text)))):
            self._mask([text], telling)

    def finish(self) -> dict[str, str]:
        """Each text that was added, with what is shown in its place."""
        for batch in _batches(self.shown):
            self._mask(batch)
        for value in sorted(self.secrets, key=len, reverse=True):
            for text, shown in self.shown.items():
                if value in shown:
                    self.shown[text] = shown.replace(value, self.secrets[value])
        return self.shown

    def _mask(self, texts: list[str], given_labels: Iterable[str] = ()) -> None:
        parts = [self.shown[text].encode(errors="replace") for text in texts]
        data = BETWEEN.join(parts)
        findings = mask(data.decode(), self.allowed, list(given_labels))[1][::-1]
        for finding in findings:
            value = data[finding.start : finding.end].decode()
            # A plain word after "password:" may be a false alarm, and is common elsewhere.
            if len(value) >= SHORTEST_REPEATED and not (value.isalpha() and len(value) < 12):
                self.secrets[value] = _mark(finding)
        start = 0
        for text, part in zip(texts, parts, strict=True):
            end, at, pieces = start + len(part), start, []
            while findings and findings[-1].start < end:
                pieces += [data[at : max(findings[-1].start, at)], _mark(findings[-1]).encode()]
                at = min(findings[-1].end, end)
                if findings[-1].end > end:
                    break  # It runs on into the next text.
                findings.pop()
            if pieces:
                self.shown[text] = b"".join([*pieces, data[at:end]]).decode()
            start = end + len(BETWEEN)


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = list[str](), 0
    for text in filter(None, texts):
        batch.append(text)
        if (size := size + len(text)) >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


@functools.lru_cache(maxsize=10_000)
def _names_a_secret(label: str) -> bool:
    return bool(names.in_label(label))


def _mark(finding: Finding) -> str:
    return f"[masked: {finding.rule}]"


def _capped(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    # The end of an error says more than its start.
    start, end = text[: most // 4], text[-(most * 3 // 4 - 3) :]
    start, end = start.rpartition("\n")[0] or start, end.partition("\n")[2] or end
    return f"{start}\n…\n{end}"
