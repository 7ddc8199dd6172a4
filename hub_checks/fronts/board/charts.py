"""Amounts by week and folder, laid out as stacked columns with their table."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

# A week's first day, and a folder.
Cell = tuple[str, str]
# The style sheet has a colour for each, and the last is for all the smaller folders.
SHADES = 6


class Block(NamedTuple):
    """A folder's part of a column. `top` and `height` are in hundredths of the tallest."""

    title: str
    shade: int
    top: float
    height: float


class Chart(NamedTuple):
    # Each week with its total and its blocks.
    columns: list[tuple[str, str, list[Block]]]
    # Each folder with its shade and its amount in each week.
    rows: list[tuple[str, int, list[str]]]


def shades(tables: list[Mapping[Cell, float]]) -> dict[str, int]:
    """Each folder's shade, the same in every chart. The largest shares get the first."""
    shares = Counter[str]()
    for table in tables:
        whole = sum(table.values()) or 1
        for (_, folder), amount in table.items():
            shares[folder] += round(10_000 * amount / whole)
    return {folder: min(rank, SHADES - 1) for rank, (folder, _) in enumerate(shares.most_common())}


def stacked(
    weeks: list[str], amounts: Mapping[Cell, float], shade: dict[str, int], shown: Callable[[float], str]
) -> Chart:
    folders = [folder for folder in shade if any(amounts.get((week, folder)) for week in weeks)]
    totals = {week: sum(amounts.get((week, folder), 0) for folder in folders) for week in weeks}
    scale, columns = 100 / (max(totals.values()) or 1), []
    for week in weeks:
        top, blocks = 100.0, []
        for folder in folders:
            if amount := amounts.get((week, folder)):
                top -= amount * scale
                blocks.append(Block(f"{folder}: {shown(amount)}", shade[folder], top, amount * scale))
        columns.append((week, shown(totals[week]) if blocks else "", blocks))
    rows = [
        (
            folder,
            shade[folder],
            [shown(amount) if (amount := amounts.get((week, folder))) else "" for week in weeks],
        )
        for folder in folders
    ]
    return Chart(columns, rows)
