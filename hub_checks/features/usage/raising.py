"""The approval with which the owner raises or removes a limit, or changes a price under one."""

from hub_checks.base import schema
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.budgets import Limits

from . import limits, warning
from .rows import dollars

KIND = warning.APPROVAL


def describe(hub: Hub, action: dict[str, object]) -> str:
    held, asked = limits.in_force(hub), schema.decode(action, Limits)
    lines = [
        f"budgets.{kind}: from {dollars(limit)} to {_limit(asked, kind)}"
        for kind, limit in held.dollars.items()
        if asked.dollars.get(kind) != limit
    ]
    lines += [
        f"prices.{model}: from {_price(held, model)} to {_price(asked, model)}"
        for model in sorted({*held.prices, *asked.prices})
        if held.prices.get(model) != asked.prices.get(model)
    ]
    return "\n".join(["Change what agents may spend on this clone:", *lines])


def check(hub: Hub, action: dict[str, object]) -> None:
    if schema.decode(action, Limits) != limits.wanted(hub):
        raise HubError("hub.yml has other budgets or prices by now")


def carry_out(hub: Hub, action: dict[str, object]) -> dict[str, object]:
    limits.loosen(hub, allowed := schema.decode(action, Limits))
    warning.review(hub)
    outcome = "The budgets are now as in hub.yml. bin/hub team resume starts a stopped team again."
    return {"dollars": allowed.dollars, "outcome": outcome}


def _limit(found: Limits, kind: str) -> str:
    return dollars(found.dollars[kind]) if kind in found.dollars else "no limit"


def _price(found: Limits, model: str) -> str:
    rates = [f"{name} {rate:g}" for name, rate in found.prices.get(model, {}).items() if rate is not None]
    return f"({', '.join(rates)})" if rates else "the list price"
