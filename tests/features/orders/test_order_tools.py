"""Orders through the tool server's own functions. tests/fronts/mcp has the protocol."""

import os
import re

import pytest
from features.orders.test_verify import TESTED
from support.hubs import APP
from support.shell import git, new_repo, wait_for

from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.features.search.search import Warm
from hub_checks.fronts.mcp import order_tools
from hub_checks.fronts.mcp.call import ToolCall
from hub_checks.fronts.mcp.tools import TOOLS

TERMS = {"title": "Doubling", "why": "Asked", "checks": ["pytest"], "bounds": "None"}
COUNTS = {"status": "pass", "passed": 5, "failed": 0, "skipped": 0, "uncertain": "Nothing"}


@pytest.fixture
def session(hub):
    session = hub.session(APP)
    session.start()
    return session


@pytest.fixture
def tool(hub, session):
    def call(name, /, **given):
        return TOOLS[name].run(ToolCall(Hub(os.path.realpath(hub.root)), session.name, Warm()), given)

    return call


@pytest.mark.long
def test_from_goal_to_a_push_that_waits(job, tool, session, home):
    goal = tool("goal", title="Faster", state="planned").split()[0]
    order = tool("order_new", **TERMS, goal=goal).split()[0]
    assert order in tool("order", action="ready")
    assert "## Bounds" in tool("order", action="take", id=order)
    assert session.address in tool("order", action="list")
    tool("receipt", id=order, commit=job.work({"a": ""}), **{**COUNTS, "passed": 9})
    (finding,) = re.findall(r"unproven-\w+", tool("order_run", action="verify", id=order))
    assert "bin/hub approve" in tool("ask_owner", action="waive", target=order, what=finding, why="Typo")
    assert "bin/hub approve" in tool(
        "order_new", id=order, refactor=True, title="", checks=[], has_tests=True
    )
    assert "Verified" in tool("order_run", action="done", id=order, commit=job.work(TESTED))
    assert tool("order_run", action="land_all").startswith(f"{order} is landed.")
    assert "landed" in tool("goal", id=goal, state="landed")
    git(home, "init", "--bare", "forge/acme/infra.git")
    assert "Nothing is done yet" in tool("ask_owner", action="push", target="main", what=job.commit)
    assert git(home / "forge/acme/infra.git", "for-each-ref") == ""


@pytest.mark.long
def test_a_slow_check_reports_by_message(job, tool, session, monkeypatch):
    monkeypatch.setattr(order_tools, "WAIT_SECONDS", 0)
    order = tool("order_new", **TERMS).split()[0]
    tool("receipt", id=order, commit=job.work(TESTED), **COUNTS)
    assert "will come as a message" in tool("order_run", action="verify", id=order)
    wait_for(lambda: f"> Verified: {order}" in session.after_tool())


def test_no_order_reaches_a_repo_outside_the_hubs(job, tool, tmp_path):
    with pytest.raises(HubError, match="is outside the hub"):
        tool("order_new", **TERMS, repo=str(new_repo(tmp_path / "other-client")))
