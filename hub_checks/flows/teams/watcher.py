"""What runs in a team's status window while the team does: caps, retries, handoffs, wakes and alerts."""

import math
import os
import time
from collections.abc import Callable

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import records, screens
from hub_checks.adapters.hosts.calls import Calls
from hub_checks.adapters.notify import notifier
from hub_checks.adapters.system import awake
from hub_checks.base import config, progress
from hub_checks.base.config_schema import Config
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub, is_runtime_replaced
from hub_checks.base.logs import log_crash
from hub_checks.base.records.teams import Member, Team
from hub_checks.features.guard import standing
from hub_checks.features.peers.messages import from_hub, waking
from hub_checks.features.peers.messages.nudge import NUDGE
from hub_checks.features.usage import report
from hub_checks.flows import approval_outcomes
from hub_checks.flows.walls import choosing
from hub_checks.model import alerts
from hub_checks.model.alerts import Alert
from hub_checks.scanner.display import safe

from . import activity, cleanup, closing, manifest, members, panes, pulse, recovery, starting
from .activity import IDLE, Activity
from .manifest import LEAD

TICK_SECONDS = 1
USAGE_SECONDS = 60
# Until a dialog is worth a notification.
PATIENCE_SECONDS = 30
RETYPE_SECONDS = 60
REWAKE_SECONDS = 8
UNFINISHED = "agent-left-order"
HANDOFF = (
    "Your context is nearly full. Commit what you have, then write what your replacement must know "
    '(done, left to do, decisions, traps) with: {hub} team handoff "TEXT". Then end your turn.'
)


class Watcher:
    def __init__(self, root: str, team_id: str) -> None:
        self.root, self.team_id, self.shown = root, team_id, ""
        # When each thing was first seen or last done.
        self.marks: dict[tuple[str, str], float] = {}
        self.calls: dict[str, Calls] = {}
        self.redraw: Callable[[str], None] = progress.say
        self.team: Team | None = None
        self.hold: awake.Hold | None = None

    def run(self, redraw: Callable[[str], None]) -> None:
        self.redraw = redraw
        record = manifest.stored(Hub(self.root), self.team_id).path
        show_life = pulse.leave_successor(lambda: self._replace(record))
        while self._is_in_place(record):
            show_life()
            if is_runtime_replaced():
                return  # The successor starts one that runs the new code.
            # A fresh one, so that changes to hub.yml apply.
            self.hub = Hub(self.root)
            try:
                if not self.tick():
                    return
            except (HubError, OSError) as error:
                self._show(f"Trying again: {error}")
            except Exception:
                self._show(log_crash(self.root, "errors.log"))
            time.sleep(TICK_SECONDS)
        # The hub was moved or deleted, so no hook runs and no cap would hold.
        if self.team:
            left = self.team.members.values()
            found = [member.pane for member in left if member.pane]
            closing.close(self.hub, self.team, found, [member.address for member in left])

    def _is_in_place(self, record: str) -> bool:
        """Whether the hub is still here. A tick that a move cuts across may write the record again."""
        return os.path.exists(record) and os.path.exists(os.path.join(self.root, "bin", "hub"))

    def _replace(self, record: str) -> None:
        if self._is_in_place(record):
            starting.replace_watcher(Hub(self.root), self.team_id)

    def tick(self) -> bool:
        """Look after the team once, and return whether it still runs."""
        with manifest.editing(self.hub, self.team_id) as team:
            self.team = team
            if team.stopped:
                return False
            problems, known = self._problems(team), alerts.recorded(self.hub, f"team-{team.id}")
            if problems != known:
                alerts.replace(self.hub, f"team-{team.id}", problems)
            new = _newly_needing_somebody(team, problems, known)
            # Only now, so that a watcher which fails at every tick does not pass for a working one.
            if not team.stopped and self._is_due("", "pulse", pulse.RENEW_SECONDS, at_once=True):
                pulse.set_alarm(self.hub, team)
        self._announce(team, new)
        approval_outcomes.announce_cut_off(self.hub)
        self._show(activity.describe(self.hub, team)[1])
        if self._is_due("", "usage", USAGE_SECONDS, at_once=True):
            report.update(self.hub)
        return not team.stopped

    @property
    def settings(self) -> Config:
        """The last good values, so that a typo in hub.yml lifts no cap."""
        return config.load(self.hub).values or config.require(self.hub)

    def _problems(self, team: Team) -> list[Alert]:
        """Do what is due, and return what the owner should hear."""
        found, problems = activity.of(self.hub, team), []
        self._count_turns(found)
        if reason := self._why_stop(team, found):
            cleanup.stop(self.hub, team, reason)
            text = f"Team {team.id} was stopped: {reason}. See bin/hub team status"
            # What it was stopped for stays broken.
            dead = [activity.alert_of(team, agent, False) for agent in found if not agent.is_awake]
            return [_notice(team, "team-stopped", team.id, text), *filter(None, dead)]
        for agent in found:
            try:
                recovery.look_after(self.hub, team, agent)
                problems.append(self._look_after(team, agent))
            except (HubError, OSError) as error:
                address = agent.member.address
                problems.append(
                    _notice(team, "agent-stuck", address, f"{address} could not be kept going: {error}")
                )
            problems += [activity.alert_of(team, agent), self._unfinished(team, agent)]
        return list(filter(None, [*problems, self._keep_awake(team), self._lacks_walls(team)]))

    def _lacks_walls(self, team: Team) -> Alert | None:
        caveat = choosing.caveat(self.hub) if choosing.is_due(self.hub, team) else ""
        return _notice(team, "no-walls", team.id, caveat) if caveat else None

    def _needs_replacing(self, team: Team, member: Member) -> bool:
        """Whether it hands off, or was started without the walls that are due now that the owner has left."""
        return member.is_handing_off or (not member.is_walled and choosing.for_member(self.hub, team))

    def _unfinished(self, team: Team, agent: Activity) -> Alert | None:
        """The notice for a turn that ended well but too soon, as on a question that nobody reads."""
        address = agent.member.address
        if not (order := activity.left_unfinished(self.hub, agent, self.settings.teams.stall_minutes)):
            return None
        text = f"{address} has ended its turn with {order} unfinished"
        return _notice(team, UNFINISHED, address, text, f"see bin/hub team screen {address}")

    def _count_turns(self, found: list[Activity]) -> None:
        known, self.calls = self.calls, {}
        for agent in found:
            if session := agent.session:
                member, key = agent.member, f"{session.id} {session.started}"
                member.session, member.transcript = session.id, session.transcript
                calls = self.calls[key] = known.get(key) or Calls()
                calls.update(session)
                member.turns[key] = max(member.turns.get(key, 0), session.turns + calls.turns())
                recovery.note_answer(member, calls.last_answer)

    def _keep_awake(self, team: Team) -> Alert | None:
        if not self.settings.teams.keep_awake:
            return None
        self.hold = self.hold or awake.Hold()
        if problem := self.hold.problem():
            return _notice(
                team, "may-sleep", team.id, f"This machine may sleep while the team runs: {problem}"
            )
        return None

    def _why_stop(self, team: Team, found: list[Activity]) -> str:
        caps = self.settings.teams
        if time.time() - team.resumed > caps.most_hours * 3600:
            return f"it reached teams.most_hours, {caps.most_hours:g}"
        if team.turns() - team.turns_before >= caps.most_turns:
            return f"it reached teams.most_turns, {caps.most_turns}"
        if team.trigger and not standing.covering(self.hub, team.trigger):
            return "the standing word has ended"
        if self._has_lasted("", "empty", not any(agent.may_work_on for agent in found)):
            return "none of its agents is running"
        return ""

    def _look_after(self, team: Team, agent: Activity) -> Alert | None:
        member, address = agent.member, agent.member.address
        if agent.state == activity.WAITING:
            self._leave_error_dialog(team, member)
        # Its client gets time to end by itself.
        if self._has_lasted(member.name, "halted", agent.state == activity.HALTED and bool(member.pane), 10):
            members.end(self.hub, team, [member])
        # Even in the middle of a turn, which could last for hours.
        if agent.is_awake and member.has_bypass and not members.may_bypass(self.hub, team):
            members.restart(self.hub, team, member)
        elif self._has_lasted(member.name, "dialog", agent.needs_person):
            return _notice(
                team, "team-dialog", address, f"{address} waits on a dialog: bin/hub team answer {address}"
            )
        # Someone who has its window open may be typing.
        elif (
            agent.state == IDLE
            and self._needs_replacing(team, member)
            and not panes.is_watched(team, member.pane)
        ):
            members.restart(self.hub, team, member)
        elif agent.session and not _waits_out_limit(member):
            if agent.trouble is None:
                self._ask_for_handoff(team, member)
            is_unwoken = agent.is_between_turns and waking.is_due(self.hub, agent.session)
            if is_unwoken and not hosts.named(member.host).can_be_woken:
                self._type_nudge(team, member)
            elif self._has_lasted(member.name, "unwoken", is_unwoken, REWAKE_SECONDS):
                del self.marks[member.name, "unwoken"]
                waking.wake_again(self.hub, agent.session)
            if not is_unwoken:
                self.marks.pop((member.name, "typed"), None)
        return None

    def _leave_error_dialog(self, team: Team, member: Member) -> None:
        """End a turn whose client asks about a failed request. It is then tried again like any other."""
        key = screens.key_to_end_failed_turn(member.host, panes.screen(team, member.pane))
        is_open = bool(key) and not panes.is_watched(team, member.pane)
        # A client drops a key that comes too soon, and a second one would go into its prompt.
        if member.pane and self._has_lasted(member.name, "error dialog", is_open, 3):
            del self.marks[member.name, "error dialog"]
            panes.press(team, member.pane, key)

    def _ask_for_handoff(self, team: Team, member: Member) -> None:
        share = records.context_share(member.host, member.transcript) or 0
        if 100 * share >= self.settings.teams.handoff_percent and not member.is_asked_for_handoff:
            member.is_asked_for_handoff = True
            from_hub.send(self.hub, member.address, team.folder, HANDOFF.format(hub=self.hub.command("hub")))

    def _type_nudge(self, team: Team, member: Member) -> None:
        """Type the nudge into its pane, for a host that has no other way of being woken."""
        is_empty = screens.has_empty_prompt(member.host, panes.screen(team, member.pane))
        if member.pane and is_empty and self._is_due(member.name, "typed", RETYPE_SECONDS, at_once=True):
            panes.paste(team, member.pane, NUDGE)
            # An Enter that comes at once is taken for part of the paste.
            time.sleep(0.6)
            panes.press(team, member.pane, "Enter")

    def _announce(self, team: Team, problems: list[Alert]) -> None:
        """Tell the owner of each problem, and the orchestrator of those that are not its own."""
        lead = team.members[LEAD].address
        for problem in problems:
            notifier.notify(self.hub, f"{self.settings.name}: team {team.id}", problem.text)
            if not team.stopped and problem.subject != lead:
                from_hub.send(self.hub, lead, team.folder, problem.text)

    def _is_due(self, name: str, what: str, seconds: float, at_once: bool = False) -> bool:
        """True once in that many seconds."""
        since = self.marks.setdefault((name, what), -math.inf if at_once else time.monotonic())
        if is_due := time.monotonic() - since > seconds:
            self.marks[name, what] = time.monotonic()
        return is_due

    def _has_lasted(self, name: str, what: str, is_so: bool, seconds: float = PATIENCE_SECONDS) -> bool:
        if not is_so:
            self.marks.pop((name, what), None)
        now = time.monotonic()
        return is_so and now - self.marks.setdefault((name, what), now) > seconds

    def _show(self, text: str) -> None:
        if text != self.shown:
            self.redraw(safe(text))
            self.shown = text


def _waits_out_limit(member: Member) -> bool:
    trouble = member.trouble
    return bool(trouble and trouble.cause == records.LIMIT and trouble.due and not trouble.is_tried)


def _newly_needing_somebody(team: Team, problems: list[Alert], known: list[Alert]) -> list[Alert]:
    """The problems that are worth a notification and a turn of the orchestrator.

    A member's trouble is told once until it has worked again, or the two could wake each other all night.
    """
    seen, new = {(alert.kind, alert.subject) for alert in known}, []
    by_address = {member.address: member for member in team.members.values()}
    for problem in problems:
        member = by_address.get(problem.subject)
        if problem.kind == activity.GIVEN_UP and member and member.trouble:
            if member.trouble.cause not in member.reported:
                member.reported.append(member.trouble.cause)
                new.append(problem)
        elif problem.kind == UNFINISHED and member:
            if not member.has_left_order:
                member.has_left_order = True
                new.append(problem)
        elif problem.kind != activity.RETRIED and (problem.kind, problem.subject) not in seen:
            new.append(problem)
    return new


def _notice(team: Team, kind: str, subject: str, problem: str, next_step: str = "") -> Alert:
    return alerts.new_alert(kind, subject, problem, next_step, folder=team.folder, is_notice=True)
