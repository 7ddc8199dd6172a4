"""Budgets, with the payloads and transcripts of Claude Code."""

import json
import time

import pytest
from support.hubs import APP, CI
from support.notifications import web_hook
from support.shell import commit, wait_for, write
from support.spending import PRICES, spend
from support.terminal import type_at_terminal

from hub_checks.adapters import hosts
from hub_checks.base.hub import Hub
from hub_checks.features.guard import grant
from hub_checks.features.usage import budgets
from hub_checks.flows.sessions import budgeting, events
from hub_checks.flows.sessions.hook_call import HookCall

LS = {"tool_name": "Bash", "tool_input": {"command": "ls"}}


@pytest.fixture
def begin(hub, tmp_path):
    hub.configure(prices=PRICES, notify__desktop=False)

    def begin(name, is_attended=False, folder=APP, hub=hub):
        session = hub.session(folder, name)
        session.env["CLAUDE_CODE_SESSION_ATTENDED"] = str(int(is_attended))
        session.transcript = write(tmp_path / f"{name}.jsonl", "")
        session.start(transcript_path=str(session.transcript))
        session.first_reply = session.prompt()
        return session

    return begin


def after_spending(session, dollars, model="metered"):
    spend(session.transcript, dollars, model)
    return session.after_tool()


def is_stop(reply):
    return reply.startswith("{") and json.loads(reply).get("continue") is False


def spent(hub, code=0):
    found = json.loads(hub.run("usage", "--budgets", "--json", code=code).stdout)
    return {budget["kind"]: (budget["spent_usd"], budget["limit_usd"]) for budget in found}


def test_the_owner_is_warned_once_an_agent_is_stopped_and_a_person_is_told(hub, begin, keyring):
    with web_hook() as server:
        hub.run("secret", "--set", "phone", stdin=f"json://{server.address}/hook")
        hub.configure(budgets__month=10, budgets__night=50, notify__apprise=["phone"])
        agent, person = begin("agent"), begin("person", is_attended=True)
        assert after_spending(agent, 7.99) == ""
        assert "stands at $8.00 of $10.00" in after_spending(agent, 0.01)
        wait_for(lambda: server.received)
        assert after_spending(agent, 1) == ""
        assert "stands at $9.00" in hub.run("usage").stdout
        assert len(server.received) == 1

        spend(person.transcript, 1)
        assert "is used up: $10.00 of $10.00. Unattended agents are stopped. This" in person.prompt()
        assert "deny" not in person.hook("PreToolUse", **LS)
        assert not is_stop(after_spending(person, 0))
        assert '"deny"' in agent.hook("PreToolUse", **LS)
        assert is_stop(agent.after_tool(agent_id="a1"))
        assert is_stop(agent.after_tool())
        assert is_stop(begin("next").first_reply)
        wait_for(lambda: len(server.received) == 2)
    assert spent(hub) == {"night": (9, 50), "month": (10, 10)}
    assert "is used up" in hub.context()


@pytest.mark.long
def test_only_the_owner_raises_a_limit_or_lowers_a_price(hub, begin, tmux):
    hub.configure(budgets__night=5)
    agent = begin("agent")
    assert not is_stop(after_spending(agent, 3))
    hub.configure(budgets__night=2)
    assert is_stop(agent.after_tool())
    settings = (hub / "hub.yml").read_text()
    free = {"metered": {"input": 0, "output": 0}}
    for loosened in ({"budgets__night": None}, {"prices": free}):
        hub.configure(**loosened)
        assert is_stop(agent.after_tool()), loosened
        write(hub / "hub.yml", settings)
    write(hub / "hub.yml", f"{settings}\nbudgets: [")
    assert is_stop(agent.after_tool())
    write(hub / "hub.yml", settings)
    removal = {"tool_name": "Bash", "tool_input": {"command": "rm .git/hub/budgets.json"}}
    assert '"deny"' in begin("person", is_attended=True).hook("PreToolUse", **removal)

    hub.configure(budgets__night=20)
    approval = hub.run("usage", "--budgets").stdout.split()[-1]
    agent.run("approve", approval, stdin="yes\n", code=1)
    assert is_stop(agent.after_tool())
    screen = type_at_terminal(tmux, hub.root, ["bin/hub", "approve", approval], "yes")
    assert "budgets.night: from $2.00 to $20.00" in screen
    assert "budget" not in hub.context()
    assert not is_stop(agent.after_tool())
    assert spent(hub) == {"night": (3, 20)}


@pytest.mark.long
def test_an_order_and_a_month_count_every_clone_and_stop_only_their_own_work(hub, other, begin, tmp_path):
    commit(hub.add_repo(APP, tmp_path / "infra"))
    hub.configure(budgets__order=5, budgets__month=100)
    terms = ("--title", "Port it", "--check", "true", "--why", "Why", "--bounds", "None", "--no-tests")
    order = json.loads(hub.run("order", "new", APP, *terms, "--json").stdout)["id"]
    hub.sync()
    other.sync()
    other.configure(prices=PRICES)
    first = begin("first", hub=other)
    first.run("order", "take", order)
    assert not is_stop(after_spending(first, 3))
    first.run("order", "release", order)
    first.end()
    other.sync()
    hub.sync()

    worker, bystander = begin("worker"), begin("bystander", folder=CI)
    worker.run("order", "take", order)
    assert not is_stop(after_spending(worker, 1.5))
    assert f"order {order} is used up: $5.00" in after_spending(worker, 0.5)
    assert not is_stop(after_spending(bystander, 10))
    assert spent(hub) == {"month": (15, 100), "order": (5, 5)}


@pytest.mark.long
def test_a_cost_that_is_unknown_stops_an_unattended_agent(hub, begin):
    hub.configure(budgets__night=5)
    agent, silent, person = begin("agent"), begin("silent"), begin("person", is_attended=True)
    reply = after_spending(agent, 1, "our-own-model")
    assert is_stop(reply)
    assert "no price for our-own-model" in reply
    assert not is_stop(silent.after_tool())
    assert "holds no token counts" in silent.after_tool()
    assert "at least $0.00 of $5.00" in hub.run("usage", "--budgets", code=3).stdout

    write(hub / ".git/hub/budgets.json", "damaged")
    assert is_stop(begin("next").first_reply)
    assert "No budget can be checked" in (reply := person.prompt())
    assert not is_stop(reply)


def test_in_away_mode_a_session_is_unattended_until_somebody_types(hub, begin, monkeypatch):
    hub.configure(budgets__night=1)
    session, away = begin("left", is_attended=True), grant.Grant(time.time(), time.time() + 3600, False, ())
    monkeypatch.setattr(budgeting, "grant", type("Away", (), {"current": lambda hub: away}))
    monkeypatch.setattr(budgeting.forks, "call", lambda *args, **options: None)
    monkeypatch.setattr(events, "ATTENDED_SECONDS", 0)

    def is_halted(name, **fields):
        host = hosts.named("claude").dialect()
        event = host.read(name, json.dumps({"session_id": "left", **fields}).encode())
        return bool(events.answer(HookCall(Hub(str(hub.root)), host, event, APP, [])).halt)

    spend(session.transcript, 2)
    assert is_halted("PostToolUse", **LS)
    assert not is_halted("UserPromptSubmit", prompt="I am here, go on")
    assert not is_halted("PostToolUse", **LS)


@pytest.mark.parametrize(
    ("now", "night"),
    [
        ((2027, 3, 1, 11, 59), "2027-02-28"),
        ((2027, 3, 1, 12, 0), "2027-03-01"),
        ((2027, 1, 1, 0, 0), "2026-12-31"),
    ],
)
def test_a_night_runs_from_noon_to_noon(monkeypatch, now, night):
    localtime, moment = time.localtime, time.mktime((*now, 0, 0, 0, -1))
    monkeypatch.setattr(time, "localtime", lambda at=moment: localtime(at))
    assert budgets.this_night() == night
