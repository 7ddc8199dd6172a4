"""The terms of all that the pass over tickets does by itself, which the standing word must cover."""

from hub_checks.base import config
from hub_checks.base.hub import Hub
from hub_checks.features.guard.standing import Trigger


def every(hub: Hub) -> list[Trigger]:
    values = config.require(hub).tickets
    wanted = {work: values.label, publishing: values.label and values.publish, reviewing: values.reviews}
    return [trigger(hub) for trigger, is_on in wanted.items() if is_on and values.repos]


def work(hub: Hub) -> Trigger:
    values = config.require(hub).tickets
    terms = [
        f"A team for each issue that a writer labels {values.label} in {_repos(hub)}",
        f"Another when its pull request fails or gets comments, up to {values.most_rounds} time(s)",
    ]
    return Trigger("tickets", terms)


def publishing(hub: Hub) -> Trigger:
    terms = [
        f"Without asking you, for issues labelled {config.require(hub).tickets.label} in {_repos(hub)}:",
        "push verified and reviewed work to order/ID, open its draft pull request, and link it on the issue",
    ]
    return Trigger("tickets.publish", terms)


def reviewing(hub: Hub) -> Trigger:
    return Trigger("tickets.reviews", [f"A reviewer for each review that is asked of you in {_repos(hub)}"])


def _repos(hub: Hub) -> str:
    return ", ".join(config.require(hub).tickets.repos)
