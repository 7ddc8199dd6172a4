"""The comms desk. A hub that has not turned it on gets none of these."""

import pytest

from hub_checks.adapters import chat, forges
from hub_checks.base import config as hub_config
from hub_checks.base.config_schema import Config
from hub_checks.base.hub import Hub
from hub_checks.checks.verdict import fail, for_each, warn
from hub_checks.features.comms import connecting, hours, routing
from hub_checks.flows.scheduling import jobs
from hub_checks.flows.scheduling.job_health import INSTALL


def _comms(hub: Hub) -> list[str]:
    values = hub_config.load(hub).values
    return ["comms"] if values and hours.is_on(values) else []


def _chat_user(hub: Hub) -> list[str]:
    values = hub_config.load(hub).values
    return [chat.settings(values).user] if values and chat.token_name(values) else []


def _forge(hub: Hub) -> list[str]:
    values = hub_config.load(hub).values
    is_on = values and forges.is_any_followed(values)
    return [forges.TITLES[name] for name in forges.followed(values)] if values and is_on else []


@for_each(_comms)
def test_comms_is_set_up(hub: Hub, config: Config, subject: str) -> None:
    """The {} desk has its hours, its routes and a machine"""
    hours.is_active(config)
    if not config.comms.days or len(set(config.comms.hours.split("-"))) == 1:
        fail("it has no active hours", f"correct comms.days and comms.hours in {hub_config.FILE}")
    if lost := [key for key, folder in config.comms.routes.items() if not routing.existing(hub, folder)]:
        fail(f"the route for {lost[0]} names no folder", f"correct comms.routes in {hub_config.FILE}")
    if not (config.schedule.machine or jobs.own_installation(hub)):
        warn("no machine runs its tick", INSTALL)


@for_each(_chat_user)
@pytest.mark.usefixtures("online")
def test_slack_answers(hub: Hub, config: Config, subject: str) -> None:
    """Slack takes the token as {}'s, and lets it read, search and post"""
    connection = connecting.to_chat(hub, may_wait=False)
    if missing := connection.missing_permissions():
        fail(f"the token lacks {', '.join(missing)}", "add that to the app's user scopes and reinstall it")
    for channel in chat.settings(config).watch:
        connection.newest(channel)


@for_each(_forge)
@pytest.mark.usefixtures("config", "online")
def test_queue_can_be_scanned(hub: Hub, subject: str) -> None:
    """The queue on {} can be read"""
    from hub_checks.features.comms.reviews import queue, sources  # Slow to load, and seldom needed.

    queue.scan(hub, next(one for one in sources.followed(hub) if one.forge.title == subject))
