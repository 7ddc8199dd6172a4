"""Uses summed up as people read them."""

from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from .totals import Use

GROUPS = ("day", "folder", "order", "team", "model", "host")
USUAL_GROUPS = ("day", "folder", "host")
ESTIMATE = "Dollars are an estimate at list prices, not a bill."


class Row(NamedTuple):
    """The sum for the values in `group`.

    With `unknown`, which says why, the counts are only what could be read: None if nothing could. With
    `unpriced`, some tokens have no price, and `priced_usd` is the cost of the others.
    """

    group: dict[str, str]
    input: int | None
    cached: int | None
    output: int | None
    unknown: str | None
    priced_usd: float | None
    unpriced: str | None

    @property
    def cost_usd(self) -> float | None:
        return None if self.unpriced else self.priced_usd

    def as_json(self) -> dict[str, object]:
        fields = self._asdict()
        del fields["group"]
        return {**self.group, **fields, "cost_usd": self.cost_usd}

    def dollars(self) -> str:
        if self.priced_usd is None:
            return "?"
        return dollars(self.priced_usd) + ("+" if self.unknown or self.unpriced else "")

    def caveat(self) -> str:
        unread = f"{'unknown' if self.input is None else 'the rest is unknown'}: {self.unknown}"
        return "; ".join(filter(None, [self.unknown and unread, self.unpriced]))

    def in_words(self) -> str:
        if self.input is None:
            return self.caveat()
        counts = f"{self.input:,} input, {self.cached:,} cached and {self.output:,} output tokens"
        cost = "" if self.priced_usd is None else f", about {self.dollars()}"
        return f"{counts}{cost}; {self.caveat()}".removesuffix("; ")


def dollars(amount: float) -> str:
    return "<$0.01" if 0 < amount < 0.005 else f"${amount:,.2f}"


def grouped(uses: list[Use], by: Sequence[str] = USUAL_GROUPS) -> list[Row]:
    """One row for each combination of the fields in `by`, sorted by them."""
    groups, key = defaultdict(list), attrgetter(*by)
    for use in uses:
        groups[key(use)].append(use)
    return [summed(groups[name], by) for name in sorted(groups)]


def summed(uses: list[Use], by: Sequence[str] = ()) -> Row:
    counted = [use for use in uses if use.input or use.cached or use.output]
    costs = [use.cost_usd for use in counted if use.cost_usd is not None]
    unread = {use.unknown for use in uses if use.unknown and not (use.input or use.cached or use.output)}
    unpriced = {use.unknown for use in counted if use.unknown}
    return Row(
        {name: getattr(uses[0], name) for name in by},
        sum(use.input for use in counted) if counted else None,
        sum(use.cached for use in counted) if counted else None,
        sum(use.output for use in counted) if counted else None,
        "; ".join(sorted(unread)) or None,
        round(sum(costs), 6) if costs else None,
        "; ".join(sorted(unpriced)) or None,
    )


def table(uses: list[Use], by: Sequence[str] = USUAL_GROUPS) -> str:
    """The rows, their total if there are several, and what the dollars mean."""
    rows = grouped(uses, by)
    cells = [[*by, "input", "cached", "output", "cost", ""]]
    cells += [[*(row.group[name] or "-" for name in by), *_numbers(row), row.caveat()] for row in rows]
    if len(rows) > 1:
        cells.append(["total", *[""] * (len(by) - 1), *_numbers(summed(uses)), ""])
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    justify = [*[str.ljust] * len(by), *[str.rjust] * 4, str.ljust]
    lines = (
        "  ".join(pad(cell, width) for pad, cell, width in zip(justify, line, widths, strict=True))
        for line in cells
    )
    return "\n".join([*map(str.rstrip, lines), "", ESTIMATE])


def _numbers(row: Row) -> list[str]:
    counts = (row.input, row.cached, row.output)
    return [*("?" if count is None else f"{count:,}" for count in counts), row.dollars()]
