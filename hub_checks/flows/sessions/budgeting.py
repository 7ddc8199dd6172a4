"""Holding a session to the budgets at each of its hooks. It is loaded only while one is set."""

import time
from collections.abc import Callable
from typing import NamedTuple

from hub_checks.adapters.hosts import dialect
from hub_checks.adapters.hosts.dialect import Reply
from hub_checks.base import environment, forks
from hub_checks.base.errors import HubError, explain
from hub_checks.base.logs import log_crash
from hub_checks.base.records.budgets import ANNOUNCED
from hub_checks.base.text import length
from hub_checks.features.guard import grant
from hub_checks.features.peers.messages.nudge import is_nudge
from hub_checks.features.usage import budgets, collecting, counting, limits, totals, uses
from hub_checks.features.usage.budgets import REACHED, Budget
from hub_checks.features.usage.prices import Prices
from hub_checks.model.sessions import heard, seats
from hub_checks.model.sessions.registry import IDLE, Session, file_name

from . import checkpointing
from .hook_call import HookCall

# In away mode, a session counts as unattended this long after a person's last prompt.
ALONE_SECONDS = 600
# How long a client gets to write its first counts.
WRITING_SECONDS, POLL_SECONDS = 2, 0.1
# A hook has 20 seconds for both.
WARNING_SECONDS, ENDING_SECONDS = 5, 8
MOST_REMEMBERED = 20
RAISE_WAITS = "Budget: hub.yml loosens a limit or changes a price. That holds only once the owner approves."


class Standing(NamedTuple):
    """Why the session must stop if it is unattended, and what there is to tell, each by its mark."""

    why_stop: str
    news: dict[str, str]


def answer(call: HookCall, session: Session, usual: Callable[[HookCall, Session], Reply]) -> Reply:
    """The `usual` reply with any news of the budgets, or one that stops the session."""
    is_first, session.budgets_checked = not session.budgets_checked, time.time()
    session.is_left_alone = _is_left_alone(call, session)
    standing = _standing(call, session)
    must_stop = session.is_unattended and bool(standing.why_stop)
    if must_stop:
        _set_idle(call, session)
    # A new session also clears what the last night or month left in the brief.
    if must_stop or is_first or not standing.news.keys() <= set(ANNOUNCED.at(call.hub).read() or []):
        wait = WARNING_SECONDS if must_stop else 0
        forks.call(call.hub, "hub_checks.features.usage.warning", "review", wait=wait)
    if must_stop:
        return _stop(call, session, standing.why_stop)
    new = [mark for mark in standing.news if mark not in session.budget_marks]
    if not new or call.event.kind not in call.host.takes_context or call.event.is_subagent:
        return usual(call, session)
    text = "\n".join(standing.news[mark] for mark in new)
    call.cap -= length(text) + 2
    session.budget_marks = [*session.budget_marks, *new][-MOST_REMEMBERED:]
    reply = usual(call, session)
    reply.context, reply.notice = f"{text}\n\n{reply.context}".strip(), f"{text}\n{reply.notice}".strip()
    return reply


def _is_left_alone(call: HookCall, session: Session) -> bool:
    if not (away := grant.current(call.hub)):
        return False
    is_ours = is_nudge(call.event.prompt) or (session.blocks and call.host.prompts_after_block)
    if call.event.kind == dialect.PROMPT and not is_ours:
        return False
    return heard.last_time(call.hub, session) < max(away.since, time.time() - ALONE_SECONDS)


def _standing(call: HookCall, session: Session) -> Standing:
    try:
        found, why_uncounted = _count(call, session)
        news = {budget.mark: _in_words(session, budget) for budget in found if budget.is_noteworthy}
        if limits.waiting(call.hub):
            news[limits.mark_of_waiting(call.hub)] = RAISE_WAITS
        return Standing(budgets.why_stop(found, why_uncounted), news)
    except (HubError, OSError) as error:
        cause = explain(error)
    except Exception:
        cause = log_crash(call.hub.root, "errors.log")
    return Standing(f"no budget can be checked: {cause}", {cause: f"No budget can be checked: {cause}"})


def _count(call: HookCall, session: Session) -> tuple[list[Budget], str]:
    """The session's budgets, and why its own cost is unknown, if it is."""
    # The request that passes a limit is paid for, so its tool may run: only the next hook sees its cost.
    # A client that counts an answer only after its tools is that one hook late already.
    is_before_tool = call.event.kind == dialect.BEFORE_TOOL and call.host.tools_before_counts == 1
    why_unread, prices = "" if is_before_tool else _collect(call, session), Prices(call.hub)
    order = counting.order_at(counting.spans_of(call.hub, session.address), time.time())
    with totals.opened(call.hub) as database:
        found = budgets.of_work(database, prices, session.team, order, session.is_unattended)
        own = (session.started - totals.QUARTER, file_name(session.id))
        unpriced = uses.cost(database, prices, "at >= ? AND session = ?", *own)[1]
        if is_before_tool:
            collecting.collect_one(call.hub, database, session)
    return found, why_unread or "; ".join(sorted(unpriced))


def _collect(call: HookCall, session: Session) -> str:
    """Count the session's new answers, and return why some cannot be, if so."""
    deadline = time.monotonic() + WRITING_SECONDS
    session.uncounted_tools += call.event.kind == dialect.AFTER_TOOL
    while True:
        with totals.opened(call.hub) as database:
            cause = collecting.collect_one(call.hub, database, session)
        if cause not in (counting.MISSING, counting.NO_COUNTS):
            session.uncounted_tools = 0
            return cause
        if session.uncounted_tools <= call.host.tools_before_counts:
            return ""
        if not session.is_unattended or time.monotonic() > deadline:
            return cause
        time.sleep(POLL_SECONDS)


def _in_words(session: Session, budget: Budget) -> str:
    if session.is_unattended:
        advice = "At the limit you are stopped, so keep your work committed."
    elif budget.state == REACHED:
        advice = "Unattended agents are stopped. This session goes on; tell the person in it."
    else:
        advice = "Tell the person in this session."
    return f"Budget: {budget.in_words()}. {advice}"


def _set_idle(call: HookCall, session: Session) -> None:
    """Close the turn's books, since no stop hook will follow."""
    if call.event.kind == dialect.AFTER_TOOL:
        checkpointing.after_tool(call, session)
    if not call.event.is_subagent:
        checkpointing.after_turn(call, session)
        session.blocks = 0
        call.set_state(session, IDLE)


def _stop(call: HookCall, session: Session, reason: str) -> Reply:
    if call.event.kind == dialect.STOP:
        return Reply()
    if session.has_seat:
        seats.halt(call.hub, session.address, reason)
    can_halt = call.host.can_halt and call.event.name not in call.host.ignores_halt_at
    # A member's messages would wake it again.
    if session.has_seat or not can_halt:
        ending = (call.event.pid, environment.parent_pid(), session.has_seat or session.is_headless)
        forks.call(call.hub, f"{__package__}.halting", "end_client", *ending, wait=ENDING_SECONDS)
    text = f"Stopped by the hub, since {reason}. All work is kept; {budgets.NEXT_STEP}."
    if call.event.kind == dialect.BEFORE_TOOL:
        return Reply(deny=f"{text} End your turn now.", halt=text)
    return Reply("" if can_halt else f"{text} End your turn now.", halt=text)
