"""A three-way merge of lists, in which whatever either side added is kept."""

import bisect
import itertools
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from hub_checks.base.schema import Struct

from . import labels

CLASH = "CLASH: two clones changed this at once. Keep the right version below, then delete this line."
CLASH_ITEM = f"- {CLASH}"
# difflib is quadratic, so it only gets short stretches.
SHORT = 200
# Lines, or list items with the lines nested under them.
Items = list[str]


def merge(base: Items, ours: Items, theirs: Items) -> Items:
    if base in (ours, theirs):
        return list(theirs if base == ours else ours)
    mine, other = _edits(base, ours), _edits(base, theirs)
    rivals = {
        (mine.rewritten[at], other.rewritten[at]) for at in mine.rewritten.keys() & other.rewritten.keys()
    }
    clashes = {min(one, two) for one, two in rivals if _covering(mine.added[one], other.added[two]) is None}
    merged = []
    for at in range(len(base) + 1):
        one, two = mine.added.get(at, []), other.added.get(at, [])
        merged += [CLASH_ITEM] if at in clashes else []
        merged += (_covering(one, two) or _joined(one, two)) if one and two else one or two
        if at < len(base) and at not in mine.removed and at not in other.removed:
            merged.append(base[at])
    return merged


def lines_of(items: Items) -> list[str]:
    return [line for item in items for line in item.split("\n")]


def shared_start(one: Items, two: Items) -> Items:
    return [a for a, _ in itertools.takewhile(lambda pair: pair[0] == pair[1], zip(one, two, strict=False))]


class _Edits(Struct):
    removed: set[int]
    # The items put before each position of the base.
    added: dict[int, Items] = {}
    # For a base item that was rewritten, the position where its new text was put.
    rewritten: dict[int, int] = {}


def _edits(base: Items, side: Items) -> _Edits:
    edits = _Edits(set())
    matches = [(-1, -1), *_matches(base, side), (len(base), len(side))]
    for (above, side_above), (last, side_last) in itertools.pairwise(matches):
        first, new = above + 1, side[side_above + 1 : side_last]
        is_one_for_one = last - first == len(new)
        edits.removed.update(range(first, last))
        for offset, item in enumerate(new):
            edits.added.setdefault(first + offset if is_one_for_one else first, []).append(item)
        if any(map(str.strip, new)):
            rewritten = (at for at in range(first, last) if base[at].strip())
            edits.rewritten.update({at: at if is_one_for_one else first for at in rewritten})
    return edits


def _matches(base: Items, side: Items) -> Iterator[tuple[int, int]]:
    """The positions of the items that stayed: first those that occur once, then what lies between them."""
    anchors = [(-1, -1), *_anchors(base, side), (len(base), len(side))]
    for (above, side_above), (below, side_below) in itertools.pairwise(anchors):
        between = _matches_between(base[above + 1 : below], side[side_above + 1 : side_below])
        yield from ((above + 1 + at, side_above + 1 + side_at) for at, side_at in between)
        if below < len(base):
            yield below, side_below


def _anchors(base: Items, side: Items) -> list[tuple[int, int]]:
    """The longest run, in the same order, of items that each list has exactly once."""
    in_base, in_side, places = Counter(base), Counter(side), {item: at for at, item in enumerate(side)}
    pairs = [(at, places[item]) for at, item in enumerate(base) if in_base[item] == in_side[item] == 1]
    ends: list[tuple[int, int]] = []
    before: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in pairs:
        length = bisect.bisect(ends, pair[1], key=lambda end: end[1])
        before[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    run = ends[-1:]
    while run and (earlier := before[run[-1]]):
        run.append(earlier)
    return run[::-1]


def _matches_between(old: Items, new: Items) -> Iterator[tuple[int, int]]:
    start = len(shared_start(old, new))
    end = len(shared_start(old[start:][::-1], new[start:][::-1]))
    left, right = old[start : len(old) - end], new[start : len(new) - end]
    yield from ((at, at) for at in range(start))
    if 1 < len(left) + len(right) <= SHORT and not set(left).isdisjoint(right):
        for at, new_at, size in SequenceMatcher(None, left, right, autojunk=False).get_matching_blocks():
            yield from ((start + at + step, start + new_at + step) for step in range(size))
    elif len(left) == len(right):
        yield from ((start + at, start + at) for at in range(len(left)) if left[at] == right[at])
    yield from ((len(old) - back, len(new) - back) for back in range(end, 0, -1))


def _covering(one: Items, two: Items) -> Items | None:
    """Whichever has every line of the other, in order and under the same labels."""
    known = labels.Labels(lines_of(one), lines_of(two))
    for part, whole in ((one, two), (two, one)):
        remaining = known.place(lines_of(whole))
        if all(placed in remaining for placed in known.place(lines_of(part))):
            return whole
    return None


def _joined(one: Items, two: Items) -> Items:
    """Both additions. What belongs to the label above them comes before any new label."""
    cut_one, cut_two = _first_label(one), _first_label(two)
    return two[:cut_two] + one[:cut_one] + two[cut_two:] + one[cut_one:]


def _first_label(items: Items) -> int:
    """Where the first group starts, with the blank lines before it."""
    ranks = labels.Labels(items).ranks
    starts = (at for at, item in enumerate(items) if item in ranks or item.lstrip().startswith(labels.FENCES))
    at = next(starts, len(items))
    while 0 < at < len(items) and not items[at - 1].strip():
        at -= 1
    return at
