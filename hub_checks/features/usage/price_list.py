"""Taking a model's prices from the data that comes with genai-prices. Nothing is fetched.

Loading that library takes longer than all else that `usage` does, so `prices` keeps what this gives it.
"""

import contextlib
import datetime

from genai_prices import data_snapshot
from genai_prices.types import ModelInfo, ModelPrice, StartDateConstraint, TieredPrices, TimeOfDateConstraint

from hub_checks.base.clock import DAY

from .prices import THRESHOLDS, Card, Rates

# Who may know a name that its maker does not, such as "us.anthropic.claude-opus-4-6-v1".
RESELLERS = ("aws", "google", "github-copilot", "openrouter")


def card(name: str, is_fast: bool) -> Card:
    """A model's rates at every date, time of day and size of prompt. Empty if it is not listed."""
    if (model := _find(name)) is None:
        return []
    dates, clocks = {0}, {0}
    constraints = [price.constraint for price in model.prices] if isinstance(model.prices, list) else []
    for when in [*constraints, *(variant.constraint for variant in model.price_variants or [])]:
        if isinstance(when, StartDateConstraint):
            dates.add((when.start_date - datetime.date(1970, 1, 1)).days * DAY)
        elif isinstance(when, TimeOfDateConstraint):
            clocks |= {_seconds(when.start_time), _seconds(when.end_time)}
    found: Card = []
    for date in sorted(dates, reverse=True):
        for clock in sorted(clocks, reverse=True):
            moment = datetime.datetime.fromtimestamp(date + clock, datetime.UTC)
            listed = model.get_prices(moment, {"speed": "fast"} if is_fast else None)
            is_priced = listed.input_mtok is not None and listed.output_mtok is not None
            found.append((date, clock, {band: _rates(listed, band) for band in THRESHOLDS if is_priced}))
    return found


def _find(name: str) -> ModelInfo | None:
    for provider in (None, *RESELLERS):
        with contextlib.suppress(LookupError):
            snapshot = data_snapshot.get_snapshot()
            return snapshot.find_provider_model(name.removesuffix("[1m]"), None, provider, None)[1]
    return None


def _seconds(clock: datetime.time) -> int:
    moment = datetime.datetime.combine(datetime.date(1970, 1, 2), clock, clock.tzinfo or datetime.UTC)
    return int(moment.timestamp()) % DAY


def _rates(listed: ModelPrice, band: int) -> Rates:
    def rate(*keys: str) -> float:
        """The first of those prices that the model has."""
        price = next((found for key in keys if (found := getattr(listed, key)) is not None), 0)
        if isinstance(price, TieredPrices):
            price = next((tier.price for tier in reversed(price.tiers) if tier.start <= band), price.base)
        return float(price)

    return (
        rate("input_mtok"),
        rate("cache_read_mtok", "input_mtok"),
        rate("output_mtok"),
        rate("cache_write_mtok", "input_mtok"),
        rate("cache_write_1h_mtok", "cache_write_mtok", "input_mtok"),
        1000 * rate("web_searches_kcount"),
    )
