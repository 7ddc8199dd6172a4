"""Search: its index and its model."""

import pytest

from hub_checks.base.config_schema import Config
from hub_checks.base.hub import Hub
from hub_checks.checks.verdict import warn
from hub_checks.features.search import index, model_loader, models


@pytest.fixture(scope="module")
def status(hub: Hub, config: Config) -> index.Status:
    return index.status(hub, refresh=True)


def test_search_index(status: index.Status) -> None:
    """The search index covers every note"""
    if status["unmatched"]:
        warn(
            f"nothing on this machine matches {', '.join(status['unmatched'])}",
            "check brain.paths in hub.yml",
        )
    if status["unreadable"]:
        pytest.xfail("\n".join(status["unreadable"][:10]))


def test_search_model(hub: Hub, status: index.Status, request: pytest.FixtureRequest) -> None:
    """Search by meaning has its model and its vectors"""
    if models.kind(hub) == models.OFF:
        pytest.skip("it is off")
    try:
        if models.kind(hub) == models.LOCAL:
            models.local_files(hub)
        else:
            request.getfixturevalue("online")
            model_loader.load(hub).ask("ping", lambda word: 1)
    except models.Unavailable as error:
        pytest.xfail(f"search works by keyword only: {error}")
    if models.kind(hub) == models.LOCAL and not models.reranker_file(hub):
        warn("the reranker is not on this machine, so hits are ordered less well", "run bin/setup")
    if missing := index.count_unembedded_notes(hub):
        warn(f"{missing} section(s) have no vector yet", "they follow by themselves, or run: bin/brain index")
