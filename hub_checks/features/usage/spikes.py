"""Telling a day far above a folder's normal."""

import statistics
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

# A day, a folder, and its input, cached and output tokens.
DayTotal = tuple[str, str, int, int, int]
# Roughly as vendors price them, against one input token.
CACHED_WEIGHT, OUTPUT_WEIGHT = 0.1, 5
HISTORY_DAYS, FEWEST_DAYS = 28, 3
TIMES_NORMAL = 5
# One agent that asks every 10 seconds with 150,000 cached tokens passes these in about 2 and 5 hours.
FLOOR, FLOOR_WITHOUT_NORMAL = 10_000_000, 30_000_000


class Spike(NamedTuple):
    day: str
    folder: str
    weight: int
    normal: int | None


def find(rows: Iterable[DayTotal], first_day: str) -> list[Spike]:
    """The days far above a folder's normal.

    That is the median of its earlier days with any use, which one bad night does not move.
    """
    weights: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for day, folder, fresh, cached, output in rows:
        if weight := round(fresh + CACHED_WEIGHT * cached + OUTPUT_WEIGHT * output):
            weights[folder][day] += weight
    spikes = []
    for folder, days in weights.items():
        for day in (day for day in days if day >= first_day):
            earlier = [weight for other, weight in days.items() if other < day]
            normal = round(statistics.median(earlier)) if len(earlier) >= FEWEST_DAYS else None
            if days[day] > (max(FLOOR, TIMES_NORMAL * normal) if normal else FLOOR_WITHOUT_NORMAL):
                spikes.append(Spike(day, folder, days[day], normal))
    return sorted(spikes)
