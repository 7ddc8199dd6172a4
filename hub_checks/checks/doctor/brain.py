"""Search: its index and its model."""

import pytest

from ...brain import models, upkeep
from ...core.config_schema import Config
from ...core.hub import Hub
from ..verdict import warn


def test_search_index(hub: Hub, config: Config) -> None:
    """The search index covers every note"""
    status = upkeep.status(hub, refresh=True)
    if status["unmatched"]:
        warn(
            f"nothing on this machine matches {', '.join(status['unmatched'])}",
            "check brain.paths in hub.yml",
        )
    if status["unreadable"]:
        pytest.xfail("\n".join(status["unreadable"][:10]))


def test_search_model(hub: Hub, config: Config, request: pytest.FixtureRequest) -> None:
    """Search by meaning has its model and its vectors"""
    if models.kind(hub) == models.OFF:
        pytest.skip("it is off")
    try:
        if models.kind(hub) == models.LOCAL:
            models.local_files(hub)
        else:
            request.getfixturevalue("online")
            models.load(hub).ask("ping", lambda word: 1)
    except models.Unavailable as error:
        pytest.xfail(f"search works by keyword only: {error}")
    if missing := upkeep.count_unembedded(hub):
        warn(f"{missing} section(s) have no vector yet", "they follow by themselves, or run: bin/brain index")
