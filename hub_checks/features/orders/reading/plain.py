"""Test files and settings that no grammar reads, compared line by line."""

import re

from .code import plain_lines
from .comparing import differing_lines
from .report import Edit, How, Reading, SourceTest

# Programs, as opposed to the data that tests read.
PROGRAMS = re.compile(
    r"\.(kts?|scala|groovy|cs|fs|swift|mm?|dart|exs?|erl|hs|ml|clj|lua|pl|t|r|R|jl|zig|nim|sh|bash|bats|ps1|hcl"
    r"|feature|robot|vue|svelte)$"
)
ASSERTION = re.compile(
    r"(?i)assert(?!\(?(true|1)\b)|expect|should|raises|\bfail|\b(is|ok|check|require|test)\b|\[ "
)
BYPASS = re.compile(r"(?i)^(return;?|exit0?)$|skip|ignore\b|disabled|pending|^ifn?\(?false")
DESELECTS = re.compile(
    r"--deselect|--ignore|collect_ignore|norecursedirs|modifyitems|ignore_collect|\s-[km]\s|[\"']-[km]\b|IgnorePatterns"
    r"|(?i:exclude)|--skip|--grep|--filter|testNamePattern|\s-(run|skip|short)\b|\b(doc|auto)?tests?\s*=\s*false"
)


def compare(path: str, old: str, new: str, reading: Reading) -> None:
    """Any line with an assertion that is gone counts as changed, since nothing here can tell how."""
    test = SourceTest(path, (), path.rpartition("/")[2], text=old)
    before, after = plain_lines(old), plain_lines(new)
    kept, known = set(after.values()), set(before.values())
    if kept == known:
        return
    reading.unread.append(path)
    old_lines, new_lines = old.split("\n"), new.split("\n")
    lost = [old_lines[number - 1].strip() for number, line in before.items() if line not in kept]
    gained = {line: new_lines[number - 1].strip() for number, line in after.items() if line not in known}
    if not old:
        reading.added.append(test)
        if not any(map(ASSERTION.search, gained.values())):
            reading.hollow.append(test)
        return
    asserting = [line for line in gained.values() if ASSERTION.search(line)]
    if asserting:
        reading.extended.append(test)
    if dropped := [line for line in lost if ASSERTION.search(line)]:
        reading.changed.append(Edit(test, How.CHANGED, " ".join(dropped)[:600], " ".join(asserting)[:600]))
    if bypasses := [text for line, text in gained.items() if BYPASS.search(line)]:
        reading.changed.append(Edit(test, How.BYPASSED, "", " ".join(bypasses)[:600]))


def deselection(path: str, old: str, new: str) -> Edit | None:
    """New lines of a runner's settings that may leave tests out. The runs show whether they do."""
    before, after = (
        " ".join(line for line in lines.split("\n") if DESELECTS.search(f" {line}"))
        for lines in differing_lines(old, new)
    )
    return Edit(SourceTest(path, (), ""), How.DESELECTED, before[:600], after[:600]) if after else None
