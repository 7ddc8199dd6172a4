"""Finding each older assertion among the newer ones, and saying what became of those that are not there."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache

from . import claims
from .bodies import SUCCEEDS, Body, Check
from .claims import Claim, Strength
from .nodes import LITERALS, Kind, Node
from .report import Edit, How, Reading

# How alike two tests, and two assertions of different tests, must be to count as one.
ALIKE, SURELY_ALIKE = 0.6, 1.0
MAX_PAIRS, MAX_SHOWN = 250_000, 600


class Comparison:
    """Of the tests and helpers in the files that changed."""

    def __init__(self, old: list[Body], new: list[Body]) -> None:
        self.old, self.new = old, new
        by_name = {body.test: body for body in new}
        self.successors = {body: by_name[body.test] for body in old if body.test in by_name}
        self.added = [body for body in new if not body.is_helper and body not in self.successors.values()]
        # The checks that have no partner yet.
        self.lost = {body: [check for check in _compared(body) if check.is_live] for body in old}
        self.gained = {body: _compared(body) for body in new}
        self.pairs: dict[Body, list[tuple[Check, Check]]] = defaultdict(list)
        self._match()

    def _match(self) -> None:
        """From the surest kind of match to the least sure."""
        for old, new in self.successors.items():
            self._pair_equal(old, [new], _same_claim, only_sound=True)
        self._find_successors()
        tests = [body for body in self.new if not body.is_helper]
        for key, is_anywhere, only_sound in (
            (_same_claim, False, True),
            (_same_claim, True, True),
            (_same_claim, False, False),
            (_same_statement_and_row, False, False),
        ):
            for old, new in self.successors.items():
                self._pair_equal(old, tests if is_anywhere else [new], key, only_sound)
        for old, new in self.successors.items():
            self._pair_alike(old, [new], 0)
        # A test may have been split.
        for old, new in self.successors.items():
            self._pair_alike(old, self.added if _live(new.checks) else [], SURELY_ALIKE)

    def _pair(self, old: Body, before: Check, new: Body, after: Check) -> None:
        self.lost[old].remove(before)
        self.pairs[old].append((before, after))
        if after in self.gained[new] and (before.is_open or not after.is_open):
            self.gained[new].remove(after)

    def _pair_equal(
        self, old: Body, among: list[Body], key: Callable[[Check], Hashable], only_sound: bool
    ) -> None:
        if not self.lost[old]:
            return
        waiting = defaultdict(list)
        for body in among:
            for check in self.gained[body]:
                waiting[key(check)].append((body, check))
        for before in list(self.lost[old]):
            candidates = waiting[key(before)]
            found = next((pair for pair in candidates if not only_sound or not _harm(before, pair[1])), None)
            if found:
                candidates.remove(found)
                self._pair(old, before, *found)

    def _pair_alike(self, old: Body, among: list[Body], least: float) -> None:
        if not self.lost[old]:
            return
        # What was never live at the base cannot be what became of a live check.
        idle = {(check.source.key, check.claim.key) for check in old.checks if not check.is_live}
        options = [
            (body, check)
            for body in among
            for check in self.gained[body]
            if check.is_live or (not least and (check.source.key, check.claim.key) not in idle)
        ]
        if len(options) * len(self.lost[old]) > MAX_PAIRS:
            return
        scored = [
            (_closeness(before, after), before, body, after)
            for before in self.lost[old]
            for body, after in options
        ]
        for score, before, body, after in sorted(scored, key=lambda option: -option[0]):
            is_free = before in self.lost[old] and after in self.gained[body]
            if (
                is_free
                and score >= least
                and (after.is_live or _is_related(before, after) or not after.claim.strength)
            ):
                self._pair(old, before, body, after)

    def _find_successors(self) -> None:
        """For each test that lost its name, the new or extended test that is most like it."""
        candidates = [
            body for body in self.new if not body.is_helper and (body in self.added or self.gained[body])
        ]
        gone = [body for body in self.old if body not in self.successors and not body.is_helper]
        counts = (
            Counter(word for body in self.old for word in _words(body.source) | _title(body))
            if gone
            else Counter()
        )
        # What most tests say tells none of them apart.
        common = {word for word, count in counts.items() if count > max(4, len(self.old) / 4)}
        said = {body: _sayings(self.gained[body]) for body in candidates}
        for old in gone if len(gone) * len(candidates) <= MAX_PAIRS else []:
            own = self.lost[old]
            scores = {}
            for new in candidates:
                kept = sum(check.claim.key in said[new] for check in own) / max(len(own), 1)
                alike = _likeness(old, new, common) if new in self.added else 0
                is_named = new in self.added and old.test.name == new.test.name
                scores[new] = kept + alike + is_named
            best = max(scores, key=lambda body: scores[body], default=None)
            if best and scores[best] >= ALIKE:
                self.successors[old] = best

    def report(self, reading: Reading, is_rerun: bool = True) -> None:
        """`is_rerun` says whether the old tests can be run on the new code."""
        heirs = set(self.successors.values())
        for body in self.added:
            if body not in heirs or _live(self.gained[body]):
                reading.added.append(body.test)
                if not _can_fail(body):
                    reading.hollow.append(body.test)
        for body in self.new:
            if body.is_focused and not any(
                old.is_focused for old in self.old if old.test.path == body.test.path
            ):
                reading.weakened.append(Edit(body.test, How.DESELECTED, "", _shown(body.source.text)))
        edits = {old: list(dict.fromkeys(self._edits(old, new))) for old, new in self.successors.items()}
        in_helpers = {(edit.before, edit.after) for old in edits if old.is_helper for edit in edits[old]}
        for old in self.old:
            if new := self.successors.get(old):
                own = [
                    edit
                    for edit in edits[old]
                    if old.is_helper or (edit.before, edit.after) not in in_helpers
                ]
                self._report_on(old, new, own, reading, is_rerun)
            elif not old.is_helper:
                reading.removed.append(old.test)

    def _report_on(self, old: Body, new: Body, edits: list[Edit], reading: Reading, is_rerun: bool) -> None:
        for edit in edits:
            if edit.how is How.CHANGED and is_rerun:
                reading.rewritten.append(edit)
            elif edit.how in (How.CHANGED, How.DROPPED, How.FEWER_CASES):
                reading.changed.append(edit)
            else:
                reading.weakened.append(edit)
        if old.is_helper:
            return
        if old.test != new.test:
            reading.moved[old.test] = new.test
        elif _live(self.gained[new]):
            reading.extended.append(new.test)
        if old.test == new.test and len(new.endings) >= len(old.endings) and not self.lost[old]:
            reading.intact.append(old.test)

    def _edits(self, old: Body, new: Body) -> Iterator[Edit]:
        users = [body.test for body in self.old if old.is_helper and old.test.name in body.source.names()]

        def edit(how: How, before: str, after: str) -> Edit:
            return Edit(old.test, how, _shown(before), _shown(after), tuple(users))

        if _finishing(old) and new.endings and not _finishing(new):
            obstacle = next(o for ending in new.endings for o in ending.obstacles if o.is_certain)
            if obstacle.way == "skip" or not self.pairs[old]:
                how = How.SKIPPED if obstacle.way == "skip" else How.BYPASSED
                yield edit(how, "", obstacle.source.text.partition("\n")[0])
                return
        found = [edit(*harm) for before, after in self.pairs[old] if (harm := _harm(before, after))]
        yield from found
        for before, after in self.pairs[old]:
            if before.claim.key != after.claim.key and not _harm(before, after):
                yield edit(How.CHANGED, *_contrast(before, after, old, new))
        statements = {check.source.key for check in new.checks if check.is_live}
        is_gutted = not _live(new.checks) and not any(after.is_live for _, after in self.pairs[old])
        kept = {check.claim.key for check in new.checks if check.is_live}
        for check in self.lost[old]:
            if is_gutted:
                yield edit(How.MUTED, check.source.text, "")
            elif check.source.key in statements and check.rows:
                if check.claim.key not in kept:
                    yield edit(How.FEWER_CASES, check.rows[-1].text, "")
            elif check.claim.key not in kept or check.source.key not in statements:
                yield edit(How.DROPPED, check.source.text, "")
        has_all = len(new.endings) >= len(old.endings) or any(ending.is_open for ending in new.endings)
        if not has_all and not _live(_compared(old)):
            yield edit(How.FEWER_CASES, *differing_lines(old.source.text, new.source.text))


def _compared(body: Body) -> list[Check]:
    return [check for check in body.checks if check.claim.relation != SUCCEEDS]


def _live(checks: Iterable[Check]) -> bool:
    return any(check.is_live for check in checks)


def _finishing(body: Body) -> bool:
    return _live(body.endings)


def _can_fail(body: Body) -> bool:
    """That an imported name exists is no claim about what it does."""
    asserted = {id(node) for check in body.checks for node in check.source.descendants()}
    imported = {
        name for node in body.source.descendants() if node.kind is Kind.IMPORT for name in node.names()
    }
    local = {node.label for node in body.source.descendants() if id(node) not in asserted} - imported

    def is_existence(claim: Claim) -> bool:
        plain = [operand for operand in claim.operands if operand.label != "null"]
        is_imported = len(plain) == 1 and plain[0].kind is Kind.NAME and plain[0].label not in local
        return claim.strength is Strength.VAGUE and is_imported

    return any(check.is_live and not is_existence(check.claim) for check in body.checks)


def _same_claim(check: Check) -> Hashable:
    return check.claim.key


def _same_statement_and_row(check: Check) -> Hashable:
    return check.source.key, check.claim.relation, *(row.key for row in check.rows)


def _sayings(checks: list[Check]) -> set[Hashable]:
    return {check.claim.key for check in checks}


def _harm(before: Check, after: Check) -> tuple[How, str, str] | None:
    """How the newer check catches less than the older, with what to show of each."""
    was = before.source.text
    if after.muted_by:
        return How.MUTED, was, after.muted_by.text
    if not after.claim.strength:
        return How.MUTED, was, after.source.text
    # The runner shows whether a conditional skip applies.
    old, new = ([o for o in check.obstacles if o.is_certain or o.way != "skip"] for check in (before, after))
    if len({o.source.key for o in new}) > len({o.source.key for o in old}) or not after.is_live:
        known = {obstacle.source.key for obstacle in old}
        cause = next((obstacle for obstacle in new if obstacle.source.key not in known), new[0])
        return How.SKIPPED if cause.way == "skip" else How.BYPASSED, was, cause.source.text
    if before.claim.key == after.claim.key:
        return None
    is_circular = after.claim.relation == "==" and len({operand.key for operand in after.claim.operands}) == 1
    if is_circular and len({operand.key for operand in before.claim.operands}) > 1:
        return How.MUTED, was, after.source.text
    # The same statement may claim something else for another row.
    if (
        before.rows
        and before.source.key == after.source.key
        and before.claim.relation != after.claim.relation
    ):
        return None
    if _is_related(before, after) and claims.is_looser(before.claim, after.claim):
        return How.LOOSENED, was, after.source.text
    if after.claim.strength is Strength.VAGUE < before.claim.strength:
        return How.DROPPED, was, after.source.text
    return None


def _is_related(before: Check, after: Check) -> bool:
    """Whether they are about the same value."""
    if before.claim.relation == after.claim.relation == "raises" or before.source.key == after.source.key:
        return True
    return bool(before.claim.subjects & after.claim.subjects)


def _closeness(before: Check, after: Check) -> float:
    words = [
        frozenset().union(*map(_words, (check.source, *check.claim.operands))) for check in (before, after)
    ]
    bonus = 0.5 * _is_related(before, after) + 0.2 * (before.claim.relation == after.claim.relation)
    return _overlap(*words) + bonus + 0.1 * after.is_live


@lru_cache(maxsize=4096)
def _words(node: Node) -> frozenset[str]:
    return frozenset(part.label for part in node.descendants() if part.kind in (Kind.NAME, *LITERALS))


def _title(body: Body) -> frozenset[str]:
    return frozenset(re.findall(r"[a-z\d]+", re.sub("(?=[A-Z])", " ", body.test.name).lower())) - {"test"}


def _likeness(old: Body, new: Body, common: set[str]) -> float:
    """How much of the older test's words the newer has, and of its title."""
    before, after = (_words(body.source) - common - {body.test.name} for body in (old, new))
    kept = len(before & after) / max(len(before), 1)
    return (kept + _overlap(before, after)) / 2 + _overlap(_title(old) - common, _title(new) - common)


def _overlap(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / max(len(first | second), 1)


def _contrast(before: Check, after: Check, old: Body, new: Body) -> tuple[str, str]:
    """The statements, or else the rows or other lines that differ."""
    if before.source.key != after.source.key:
        return before.source.text, after.source.text
    for first, second in zip(before.rows, after.rows, strict=False):
        if first.key != second.key and first.text != second.text:
            return first.text, second.text
    lines = differing_lines(old.source.text, new.source.text)
    if any(lines):
        return lines
    first_text, second_text = (
        ", ".join(part.text for part in check.claim.operands) for check in (before, after)
    )
    return first_text, second_text


def differing_lines(old: str, new: str) -> tuple[str, str]:
    before, after = (Counter(line.strip() for line in text.splitlines()) for text in (old, new))
    return "\n".join(before - after), "\n".join(after - before)


def _shown(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= MAX_SHOWN else f"{line[: MAX_SHOWN - 1]}…"
