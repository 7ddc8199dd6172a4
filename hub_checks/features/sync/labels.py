"""The lines that give those below them their meaning: headings, `**Staging**`, `Production:`, parent items,
the heads of tables, and code fences.
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from hub_checks.model.notes import markdown

# A label ends those of its own rank and below. A heading's rank is its level.
UNDERLINED, TAG, BOLD, PLAIN, ITEM, BLOCK, PARENT, FENCE = 2, 7, 8, 9, 10, 11, 12, 13
FENCES = ("```", "~~~")
BULLET = re.compile(r"(?:[-*+•–]|\d{1,3}[.)])\s+")
ONLY_BOLD = re.compile(r"(\*\*|__)[^*]*\1:?")
ENDS_IN_COLON = re.compile(r"[:：][*_]{0,3}$")

# The labels above a line, outermost first, and the line.
Placed = tuple[tuple[str, ...], str]


class Labels:
    """A line that is a label in one version of a note counts as one in all."""

    def __init__(self, *versions: Sequence[str]) -> None:
        self.ranks = {line: rank for lines in versions for line, rank in _ranked(lines)}

    def place(self, lines: Sequence[str]) -> Iterator[Placed]:
        above: list[str] = []
        # How many labels are outside the open code block, its fence included.
        outside = 0
        for line in lines:
            is_fence, rank = line.lstrip().startswith(FENCES), self.ranks.get(line)
            if is_fence and outside:
                del above[outside:]
            else:
                while len(above) > outside and self._ends(above[-1], line, FENCE if is_fence else rank):
                    above.pop()
            yield tuple(above), line
            if is_fence and outside:
                above.pop()
                outside = 0
            elif is_fence or rank:
                above.append(line)
                outside = len(above) if is_fence else outside

    def count(self, lines: Sequence[str]) -> Counter[Placed]:
        """The lines that say something."""
        return Counter(placed for placed in self.place(lines) if not is_frame(placed[1]))

    def _ends(self, label: str, line: str, rank: int | None) -> bool:
        own = self.ranks[label]
        if not line.strip():
            return own == BLOCK
        if indent(line) != indent(label):
            return indent(line) < indent(label)
        return own == PARENT or (rank is not None and rank <= own)


def misplaced(base: list[str], ours: list[str], theirs: list[str], merged: list[str]) -> set[str]:
    """The lines that `merged` lacks under their own labels, or has under labels that neither side gave them.

    Where a side has put old lines under a new label, or renamed one, the other side's lines may follow.
    """
    labels = Labels(base, ours, theirs)
    titles = [sum(labels.ranks.get(line) == 1 for line in lines) for lines in (base, ours, theirs)]
    # A file's one title says nothing of any line, and may be renamed freely.
    if titles == [1, 1, 1] and base[0].startswith(("# ", "---")):
        labels.ranks = {line: rank for line, rank in labels.ranks.items() if rank > 1}
    old, mine, other, result = map(labels.count, (base, ours, theirs, merged))
    written = mine | other
    lacking = ((mine - old) | (other - old) | (mine & other)).keys() - result.keys()
    stray = result.keys() - written.keys()
    if not lacking and not stray:
        return set()
    regrouped = _regrouped(labels, old, mine) | _regrouped(labels, old, other)
    known = {line for _, line in written} - labels.ranks.keys()
    return (_unmatched(lacking, result, regrouped) | _unmatched(stray, written, regrouped)) & known


def is_frame(line: str) -> bool:
    """Whether a line only draws a group, as a fence, a rule or a blank line does."""
    text = line.strip()
    return (
        not text or text.startswith((*FENCES, "</")) or markdown.is_rule(text) or markdown.is_table_rule(text)
    )


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _unmatched(lines: Iterable[Placed], others: Iterable[Placed], regrouped: set[str]) -> set[str]:
    """Those of `lines` that are not among `others`, whichever of the regrouped labels they are under."""
    places = {(frozenset(context) - regrouped, line) for context, line in others}
    return {line for context, line in lines if (frozenset(context) - regrouped, line) not in places}


def _regrouped(labels: Labels, base: Counter[Placed], side: Counter[Placed]) -> set[str]:
    """The labels that old lines have left or entered, because a label was added, renamed or taken away."""
    before, after = (_only_places(labels, lines) for lines in (base, side))
    old_labels, new_labels = ({label for context, _ in lines for label in context} for lines in (base, side))
    changes = (before[line] ^ after[line] for line in before.keys() & after.keys())
    added_or_gone = old_labels ^ new_labels
    return {label for changed in changes if changed & added_or_gone for label in changed}


def _only_places(labels: Labels, placed: Counter[Placed]) -> dict[str, set[str]]:
    counts = Counter(line for _, line in placed.elements())
    return {line: set(context) for context, line in placed if counts[line] == 1 and line not in labels.ranks}


def _ranked(lines: Sequence[str]) -> Iterator[tuple[str, int]]:
    written = [(at, line) for at, line in enumerate(lines) if line.strip()]
    for (at, line), (below, following) in itertools.pairwise([*written, (0, "")]):
        # The end of front matter underlines nothing.
        is_alone = at == 0 or not lines[at - 1].strip()
        if not is_frame(line) and (rank := _rank(line, following, is_alone and below == at + 1)):
            yield line, rank


def _rank(line: str, following: str, may_be_underlined: bool) -> int | None:
    text, next_text = line.strip(), following.strip()
    if text.startswith("#") and text.lstrip("#").startswith(" "):
        return min(len(text) - len(text.lstrip("#")), TAG - 1)
    is_parent = indent(following) > indent(line)
    if bullet := BULLET.match(text):
        is_label = ONLY_BOLD.fullmatch(text, bullet.end()) or ENDS_IN_COLON.search(text)
        return PARENT if is_parent else ITEM if is_label else None
    if markdown.is_table_rule(next_text) or text.startswith("> [!"):
        return BLOCK
    if may_be_underlined and markdown.is_rule(next_text):
        return UNDERLINED
    if text.startswith(("<details", "<summary")):
        return TAG
    if ONLY_BOLD.fullmatch(text):
        return BOLD
    if ENDS_IN_COLON.search(text) or (text[0] + text[-1] == "[]"):
        return PLAIN
    if (
        not indent(line)
        and text[0] not in "|>"
        and (BULLET.match(next_text) or next_text.startswith((*FENCES, "|")))
    ):
        return PLAIN
    return PARENT if is_parent else None
