"""Masking a session's steps, and only then capping them: half a secret would not be recognised."""

import functools
import re
from collections.abc import Container, Iterable, Iterator, Sequence

from hub_checks.adapters.hosts.steps import Kind, Step
from hub_checks.model.notes.markdown import plain
from hub_checks.scanner import names
from hub_checks.scanner.file_labels import of_file
from hub_checks.scanner.scan import Finding, mask

# How many characters are kept of a text. A longer one loses its middle.
MOST_KEPT = {Kind.ERROR: 2_000, Kind.EDIT: 256_000}
MOST_KEPT_OTHERWISE = 64_000
LONG_FIELDS = ("text", "added", "removed")
# Starting a scan costs as much as a page of text, so texts are scanned together.
BATCH_BYTES = 500_000
BETWEEN = b"\n\n"
SHORTEST_REPEATED, LONGEST_PLAIN_WORD = 6, 11
MOST_SOUGHT_ONE_BY_ONE = 100
WORD = re.compile(r"\w+")


class Masker:
    """Masks one session. A secret that one of its steps gives away is masked in all the others."""

    def __init__(self, allowed: Container[str]) -> None:
        self.allowed = allowed
        # The mask for each value that was found.
        self.secrets: dict[str, str] = {}

    def shortened(self, step: Step) -> Step:
        """The step with its huge texts masked and cut, so that a session of any size fits in memory.

        More is left than will be kept, since a later step may give away a secret that lies on the cut.
        """
        most = 2 * _most_kept(step)
        for field in LONG_FIELDS:
            if len(text := getattr(step, field)) > most:
                (shown,) = self._scanned([plain(text)], _labels(step, field))
                setattr(step, field, _capped(shown, most))
        return step

    def masked(self, steps: list[Step]) -> list[Step]:
        """Mask and cap the steps in place, and return them."""
        shown = {"": ""}
        for step in steps:
            for text in (
                step.text,
                step.added,
                step.removed,
                step.path,
                step.directory,
                step.branch,
                *step.commits,
            ):
                if text not in shown:
                    shown[text] = plain(text)
            for field in LONG_FIELDS:
                if telling := _labels(step, field):
                    text = getattr(step, field)
                    (shown[text],) = self._scanned([shown[text]], telling)
        for batch in _batches(shown):
            shown.update(zip(batch, self._scanned([shown[text] for text in batch]), strict=True))
        self._mask_repeats(shown)
        for step in steps:
            for field in LONG_FIELDS:
                setattr(step, field, _capped(shown[getattr(step, field)], _most_kept(step)))
            step.path, step.directory, step.branch = (
                shown[step.path],
                shown[step.directory],
                shown[step.branch],
            )
            step.commits = tuple(shown[commit] for commit in step.commits)
        return steps

    def _scanned(self, texts: list[str], given_labels: Sequence[str] = ()) -> list[str]:
        """The texts, masked in one scan."""
        parts = [text.encode(errors="replace") for text in texts]
        data = BETWEEN.join(parts)
        findings = mask(data.decode(), self.allowed, given_labels)[1][::-1]
        for finding in findings:
            if _is_distinctive(value := data[finding.start : finding.end].decode()):
                self.secrets[value] = _mark(finding)
        shown, start = [], 0
        for part in parts:
            end, at, pieces = start + len(part), start, []
            while findings and findings[-1].start < end:
                pieces += [data[at : max(findings[-1].start, at)], _mark(findings[-1]).encode()]
                at = min(findings[-1].end, end)
                if findings[-1].end > end:
                    break  # It runs on into the next text.
                findings.pop()
            shown.append(b"".join([*pieces, data[at:end]]).decode())
            start = end + len(BETWEEN)
        return shown

    def _mask_repeats(self, shown: dict[str, str]) -> None:
        values = sorted(self.secrets, key=len, reverse=True)
        if len(values) > MOST_SOUGHT_ONE_BY_ONE:
            # Seeking each in every text would take quadratic time.
            words = {word for text in shown.values() for word in WORD.findall(text)}
            values = [value for value in values if words.issuperset(WORD.findall(value))]
        for value in values:
            for text in [text for text, masked in shown.items() if value in masked]:
                shown[text] = shown[text].replace(value, self.secrets[value])


def _most_kept(step: Step) -> int:
    return MOST_KEPT.get(step.kind, MOST_KEPT_OTHERWISE)


def _labels(step: Step, field: str) -> list[str]:
    """What an edited file's path says of its text. That may be all there is, as with `db_password.txt`."""
    text = getattr(step, field)
    return list(filter(_names_a_secret, of_file(step.path, text))) if step.path and text else []


def _is_distinctive(value: str) -> bool:
    """Whether a value is a secret wherever it stands. A plain word after "password:" is common too."""
    is_plain = value.isalpha() and len(value) <= LONGEST_PLAIN_WORD and value[1:].islower()
    return len(value) >= SHORTEST_REPEATED and not is_plain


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
