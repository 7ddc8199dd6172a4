"""Prices, and the cost of imported sessions."""

import datetime
import json

import pytest
from genai_prices import Usage, calc_price, data_snapshot
from genai_prices.types import TieredPrices
from support.hubs import APP
from support.past_sessions import Transcript
from support.spending import answer

from hub_checks.base.hub import Hub
from hub_checks.features.usage import prices
from hub_checks.features.usage.prices import Prices

MILLION = 1_000_000


def listed_prices():
    for provider in data_snapshot.get_snapshot().providers:
        for model in provider.models:
            dated = [price.prices for price in model.prices] if isinstance(model.prices, list) else []
            yield from ((provider.id, price) for price in dated or [model.prices])


def test_every_size_at_which_a_coding_models_price_changes_is_told_apart():
    starts = {
        tier.start
        for provider, price in listed_prices()
        if provider in ("anthropic", "openai", "google", "aws", "github-copilot")
        for rate in (price.input_mtok, price.output_mtok, price.cache_read_mtok)
        if isinstance(rate, TieredPrices)
        for tier in rate.tiers
    }
    assert starts
    assert starts <= set(prices.THRESHOLDS)


def test_a_request_costs_what_the_price_list_says_for_its_date_hour_and_size(hub):
    ours = Prices(Hub(str(hub.root)))
    moments = [
        datetime.datetime(year, 3, 1, hour, tzinfo=datetime.UTC) for year in (2025, 2027) for hour in (3, 20)
    ]
    costs = {}
    for model in ("claude-sonnet-4-5", "claude-opus-4-6", "o3", "gemini-2.5-pro", "deepseek-chat"):
        for moment in moments:
            for cached in (5000, 200_000 - 1000, 200_000 - 999, 600_000):
                usage = Usage(input_tokens=1000 + cached, cache_read_tokens=cached, output_tokens=700)
                theirs = calc_price(usage, model, genai_request_timestamp=moment).total_price
                band, counts = prices.band_of(1000 + cached), (1000, cached, 700, 0, 0, 0)
                cost = costs[model, moment, cached] = ours.cost(
                    model, moment.timestamp(), band, False, counts
                )
                assert cost == pytest.approx(float(theirs)), (model, moment, cached)
    # It was made cheaper in June 2025.
    assert costs["o3", moments[0], 5000] > 3 * costs["o3", moments[2], 5000]


def test_imported_sessions_are_priced_and_a_model_without_a_price_is_unknown_until_it_gets_one(hub):
    past = Transcript("past", hub / APP, days_ago=3).prompt("Port the build").answer("Done")
    hour = {"ephemeral_1h_input_tokens": 40_000}
    for record in (
        answer("a", "claude-haiku-4-5", past.time, cache_creation_input_tokens=100_000, cache_creation=hour),
        answer("b", "our-own-model", past.time, input_tokens=MILLION, cache_read_input_tokens=MILLION),
    ):
        past.append(json.dumps(record)).append(json.dumps(record))
    past.fork("forked")

    def costs(code):
        hub.run("sessions", "import")
        rows = json.loads(hub.run("usage", "--by", "model,folder", "--json", code=code).stdout)
        return {row["model"]: row["cost_usd"] for row in rows if row["folder"] == APP}

    # A write for five minutes costs 1.25 times the input's $1, and one for an hour twice that input.
    assert costs(3) == {"claude-haiku-4-5": 0.155, "our-own-model": None}
    shown = hub.run("usage", code=3).stdout
    assert all(part in shown for part in ("$0.15+", "no price for our-own-model", "estimate at list prices"))
    hub.configure(prices={"Our-Own-Model": {"input": 2, "output": 8, "cached": 0.5}})
    assert costs(0) == {"claude-haiku-4-5": 0.155, "our-own-model": 2.5}
