"""What tokens cost: the list price on the day of the request, or the owner's own."""

from collections.abc import Sequence

from hub_checks.base import files, venv
from hub_checks.base.cache import open_cache
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub

from . import limits

# The sizes of prompt past which some model costs more. A test compares them with the price list.
THRESHOLDS = (0, 32_000, 100_000, 128_000, 199_999, 200_000, 256_000, 272_000, 512_000, 524_288)
# Dollars for a million of each of `totals.COUNTS`.
Rates = tuple[float, float, float, float, float, float]
# Latest first: the date and the second of the day, both in UTC, from which the rates for each band hold.
Card = list[tuple[int, int, dict[int, Rates]]]
# An entry of `prices` in hub.yml.
Override = dict[str, float | None]


class Prices:
    def __init__(self, hub: Hub) -> None:
        self.hub, self.limits = hub, limits.in_force(hub)
        self.own = {model.lower(): _own_rates(override) for model, override in self.limits.prices.items()}
        self.libraries = files.signature(venv.installed_pins(hub))

    def cost(self, model: str, at: float, band: int, is_fast: bool, counts: Sequence[int]) -> float | None:
        """The dollars for `totals.COUNTS`, or None if the model has no price."""
        if not (rates := self.own.get(model.lower()) or self._listed(model, at, band, is_fast)):
            return None
        fresh, cached, output, written, written_long, searches = counts
        tokens = (fresh - written, cached, output, written - written_long, written_long, searches)
        return sum(map(float.__mul__, rates, tokens)) / 1e6

    def _listed(self, model: str, at: float, band: int, is_fast: bool) -> Rates | None:
        if not model:
            return None
        cache, key = open_cache(self.hub, "prices"), f"{model} {bool(is_fast)}"
        card: Card | None = cache.get(key, self.libraries)
        if card is None:
            venv.load(self.hub)
            price_list = __import__(f"{__package__}.price_list", fromlist=["card"])
            card = price_list.card(model, bool(is_fast))
            cache.put(key, self.libraries, card)
        for date, clock, rates in card:
            if at >= date and at % DAY >= clock:
                return rates.get(band)
        return None


def band_of(prompt_tokens: int) -> int:
    """The highest threshold that a prompt passes."""
    return next((threshold for threshold in reversed(THRESHOLDS) if prompt_tokens > threshold), 0)


def _own_rates(override: Override) -> Rates:
    def rate(*keys: str) -> float:
        return float(next((found for key in keys if (found := override.get(key)) is not None), 0))

    writes = rate("cache_write", "input"), rate("cache_write_1h", "cache_write", "input")
    return rate("input"), rate("cached", "input"), rate("output"), *writes, 0.0
