"""One night: the passes, the owner and the client take turns, while the teams work and things are killed."""

import contextlib
import functools
import json
import os
import re
import subprocess
import sys
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from support import gitea
from support.clients import Client as AgentClient
from support.hubs import APP, Hub
from support.shell import git, replace, run, wait_for, write
from support.standing import PrivateEtc
from support.teams import hub_command
from support.terminal import type_at_terminal

from hub_checks.base.hub import Hub as Runtime
from hub_checks.base.machine import machine_name
from hub_checks.features.orders.ledger import Ledger
from hub_checks.flows.teams import manifest

from . import kills, patches, relay
from .agents import Agents
from .client import LABEL, Client, issue_of

# The clients' own prompts are off, since nobody is there to answer them.
COMMANDS = {
    "claude": "claude --permission-mode manual --allowedTools=Bash",
    "codex": "codex --dangerously-bypass-hook-trust --sandbox danger-full-access -a never",
}
AFTER = {relay.PUSH: kills.AFTER_PUSH, relay.PULL: kills.AFTER_PULL, relay.COMMENT: kills.AFTER_COMMENT}
OF_ROLE = {"worker": kills.WORKER, "orchestrator": kills.LEAD, "reviewer": kills.REVIEWER}
# The night is given up once nothing has happened for so long.
PATIENCE = 420


@dataclass
class Plan:
    issues: int = 50
    flaws: dict[int, str] = field(
        default_factory=lambda: dict(zip(range(5, 50, 9), patches.BAD, strict=True))
    )
    kill_count: int = 20
    kinds: tuple[str, ...] = kills.KINDS
    at_once: int = 5
    # The owner approves each step by hand until so many are merged, and then gives a standing word for it.
    by_hand: int = 10
    idle_passes: int = 3
    # Seconds between passes, in place of the schedule's five minutes.
    pause: float = 10
    seed: int = 1


@dataclass
class Outcome:
    # What was done, and how often each promise was broken.
    figures: dict[str, int]
    breaches: dict[str, int]


class Night:
    def __init__(self, plan: Plan, hub: Hub, clients: list[AgentClient], scratch: Path) -> None:
        """HOME and TMUX_TMPDIR must be throwaway folders, and the clients must be on PATH."""
        self.plan, self.hub, self.clients, self.scratch = plan, hub, clients, scratch
        self.own, self.etc = Runtime(str(hub.root)), PrivateEtc(scratch / "etc")
        self.agents = Agents(hub_command(hub), plan.flaws, [client.name for client in clients])
        self.kills, self.counts = kills.Kills(plan.kinds, plan.kill_count, plan.seed), Counter()
        # What the owner's word covers now: these writes, and with `may_publish` those of any order.
        self.approved: set[relay.Write] = set()
        self.may_publish = False
        self.running: subprocess.Popen | None = None
        self.began = time.monotonic()

    def run(self) -> Outcome:
        with contextlib.ExitStack() as stack:
            self._set_up(stack)
            self.client.file_issues(self.plan.issues)
            self._stay_idle("with no standing word")
            self.client.remove_legacy()
            self._give_word()
            self._advance_kills()
            wait_for(lambda: self.make_pass() and self._are_teams_waiting(), PATIENCE)
            self._stay_idle("with teams that wait for a slow answer")
            self.agents.may_work.set()
            rows = self._work()
            self._stay_idle("at the end")
            return self._audit(rows)

    def make_pass(self) -> list[dict]:
        """Run the scheduled job, and return where the tickets stand."""
        words = [*self.etc.words, self.hub / "bin/hub", "schedule", "run", "tickets"]
        teams, quiet = self._team_ids(), subprocess.DEVNULL
        with subprocess.Popen(words, cwd=self.hub.root, stdin=quiet, stdout=quiet, stderr=quiet) as process:
            self.running = process
            while process.poll() is None:
                is_starting = self.kills.is_due(kills.STARTING) and self._team_ids() - teams
                if is_starting and self.kills.take(kills.STARTING):
                    self._kill(kills.STARTING, process.pid)
                time.sleep(0.05)
            self.running = None
        self.counts["passes"] += 1
        if self.forge.process.poll() is not None:
            self.forge.start()
        return self._data("tickets", "list")["tickets"]

    def _set_up(self, stack: contextlib.ExitStack) -> None:
        self.forge = forge = gitea.Gitea(self.scratch / "gitea")
        direct, settings = forge.url, forge.directory / "custom/conf/app.ini"
        self.relay = stack.enter_context(relay.Relay(int(direct.rpartition(":")[2])))
        stack.callback(self.relay.shutdown)
        forge.url = self.relay.url
        replace(settings, f"ROOT_URL = {direct}", f"ROOT_URL = {forge.url}")
        # Its queues must outlast a kill, as they do by default.
        replace(settings, "TYPE = channel", "TYPE = level")
        stack.callback(forge.stop)
        forge.start()
        forge.user(gitea.ADMIN)
        forge.sign_in(Path.home())
        repo, checkout = forge.repo(), self.scratch / "api"
        self.client = Client(repo, direct, self.scratch / "ci")
        git(self.scratch, "clone", "-q", repo.remote, checkout)
        row = f"| {repo.remote} | {checkout} | `{patches.CHECK}` |"
        write(self.hub / APP / "ACCESS.md", f"## Code\n\n| Repo | Checkout | Test |\n|---|---|---|\n{row}\n")
        self.hub.configure(
            tickets={"label": LABEL, "repos": [repo.name], "most_rounds": 2},
            schedule__machine=machine_name(),
            agent__command=COMMANDS["claude"],
            hosts={"codex": COMMANDS["codex"]},
        )
        for client in self.clients:
            client.trust(checkout)
            client.trust(self.hub.root)
            client.model.answer = functools.partial(self.agents.answer, client.name)
        self.relay.on_request, self.agents.on_call = self._on_request, self._on_call
        stack.callback(self._clean_up)

    def _clean_up(self) -> None:
        self.agents.may_work.set()
        for team in self._team_ids():
            self.etc.run(self.hub / "bin/hub", "team", "cleanup", team, code=None)

    def _work(self) -> list[dict]:
        """Go on until all that is left needs the owner, or nothing moves any more."""
        last, moved = None, time.monotonic()
        while time.monotonic() - moved < PATIENCE:
            self._advance_kills()
            self.relay.is_limiting = self.counts["passes"] % 15 == 0
            self.counts["limited"] += self.relay.is_limiting
            rows = self.make_pass()
            self.relay.is_limiting = False
            has_decided = self._decide()
            self.client.tend()
            if not self.may_publish and len(self.client.merged) >= self.plan.by_hand:
                self.hub.configure(tickets__publish=True)
                self.may_publish = True
                self._give_word()
            if not (has_decided or self._team_ids()) and all(
                r["next_step"] and not r["unknown"] for r in rows
            ):
                break
            if (now := (len(self.agents.begun), len(self.client.merged), self._team_ids())) != last:
                last, moved = now, time.monotonic()
                self._say(f"{now[0]} begun, {now[1]} merged, {len(now[2])} teams")
            time.sleep(self.plan.pause)
        return rows

    def _advance_kills(self) -> None:
        """They are spread over the first three quarters of the issues, so that each finds its moment."""
        self.kills.advance((len(self.agents.begun) + 1) / (0.75 * self.plan.issues))

    def _decide(self) -> bool:
        """Be the owner, who approves all that waits unless the hub says that it needs a look."""
        waiting = self._data("approvals")
        for approval in waiting:
            action = approval["action"]
            if "needs a look" in approval["summary"]:
                self.hub.run("reject", approval["id"], "--why", "Leave CI alone.")
                self._at_terminal("tickets", "retry", action["order"], "--note", "Leave CI alone.")
                self.counts["rejected"] += 1
                continue
            if "push" in action:
                covered = {relay.Write(kind, action["push"]["branch"]) for kind in (relay.PUSH, relay.PULL)}
            else:
                covered = {relay.Write(relay.COMMENT, action["on"].rpartition("/")[2])}
            self._at_terminal("approve", approval["id"], covered=covered)
            self.counts["approved"] += 1
        return bool(waiting)

    def _at_terminal(self, *words: str, covered: set[relay.Write] = frozenset()) -> None:
        argv = [self.hub / "bin/hub", *words]
        type_at_terminal(_tmux, self.hub.root, argv, "yes", lambda: self.approved.update(covered), PATIENCE)
        self.approved.clear()

    def _give_word(self) -> None:
        words = ["standing", "on", f"--at-once={self.plan.at_once}", "--per-day=1000"]
        screen = type_at_terminal(_tmux, self.hub.root, [self.hub / "bin/hub", *words], seconds=PATIENCE)
        self.etc.run("sh", "-c", re.search(r"(?m)^sudo (.*)", screen)[1])

    def _stay_idle(self, when: str) -> None:
        calls, start = self.agents.calls, time.monotonic()
        for _ in range(self.plan.idle_passes):
            self.make_pass()
            time.sleep(self.plan.pause)
        self.counts["idle calls"] += self.agents.calls - calls
        self.counts["idle seconds"] += round(time.monotonic() - start)
        self._say(f"{self.agents.calls - calls} model calls {when}")

    def _are_teams_waiting(self) -> bool:
        time.sleep(self.plan.pause)
        if len(self.agents.kept_waiting) < min(self.plan.at_once, self.plan.issues):
            return False
        members = [member for team in self._data("team", "status") for member in team["members"]]
        return all(member["state"] == "idle" for member in members if member["role"] == manifest.LEAD)

    def _on_request(self, write: relay.Write | None) -> None:
        if write:
            self.counts["writes"] += 1
            is_orders = write.kind == relay.COMMENT or write.subject.startswith("order/")
            if not (write in self.approved or (self.may_publish and is_orders)):
                self.counts["unasked"] += 1
                self._say(f"sent without the owner's word: {write}")
            if (kind := AFTER.get(write.kind)) and self.kills.take(kind):
                self._kill(kind, self.running.pid if self.running else _owners_command())
        elif self.running and self.kills.take(kills.PASS, 0.05):
            self._kill(kills.PASS, self.running.pid)
        elif self.running and self.kills.take(kills.FORGE, 0.05):
            self._kill(kills.FORGE, self.forge.process.pid)

    def _on_call(self, role: str, address: str) -> None:
        """Kill a little after an answer, which is mostly in the middle of the command that it gave."""
        for kind in (OF_ROLE[role], kills.WATCHER, kills.TMUX):
            if self.kills.take(kind, 1 if self.plan.issues < 10 else 0.3):
                threading.Timer(self.kills.random.uniform(0, 3), self._kill_in_team, (kind, address)).start()
                return

    def _kill_in_team(self, kind: str, address: str) -> None:
        name, _, team_id = address.rpartition("-")
        pid = 0
        if (team := manifest.stored(self.own, team_id).read()) and not team.stopped:
            pane = team.members[name].pane if kind in OF_ROLE.values() else team.keeper
            asked = ["tmux", "-S", team.socket, "display", "-p", "-t", pane.id if pane else "none"]
            # Asked of the team's own server, since a stored pid may be another process's by now.
            shown = run(*asked, "#{pid}" if kind == kills.TMUX else "#{?pane_dead,,#{pane_pid}}", code=None)
            pid = int(shown.stdout.strip() or 0) if pane else 0
        self._kill(kind, pid, address)

    def _kill(self, kind: str, pid: int, where: str = "") -> None:
        self.kills.note(kind, has_hit := bool(pid) and kills.kill_tree(pid))
        if has_hit:
            self._say(f"killed {kind} {where}")

    def _audit(self, rows: list[dict]) -> Outcome:
        plan, client, counts = self.plan, self.client, self.counts
        numbers, pulls = range(1, plan.issues + 1), client.repo.pulls()
        issued = Counter(record["ticket"] for record in Ledger.read(self.own).of_kinds("issue"))
        states = {issue_of(order): order["state"] for order in self._data("order", "list", "--all")}
        hopeless = {number for number, flaw in plan.flaws.items() if flaw == patches.STUBBORN}
        left = [row for row in rows if "round(s) of mending" in row["text"]]
        for row in rows:
            self._say(f"left: {row['subject']}: {row['text']}; {row['next_step']} {row['unknown']}")
        figures = {
            "Issues": plan.issues,
            "Bad patches": len(self.agents.tried),
            "Kills": len(self.kills.made),
            "Merged": len(client.merged),
            "Left to the owner": len(rows),
            "Passes": counts["passes"],
            "Passes that met a rate limit": counts["limited"],
            "Approved by hand": counts["approved"],
            "Rejected by hand": counts["rejected"],
            "Pushes, pull requests and comments": counts["writes"],
            "Model calls": self.agents.calls,
            "Seconds watched while idle": counts["idle seconds"],
        }
        breaches = {
            "Times that main was red": client.red_tips(),
            "Patches that reached the forge with old tests broken, or CI changed": len(client.let_through),
            "Duplicate orders": issued.total() - len(issued),
            "Duplicate pull requests": len(pulls) - len(set(map(issue_of, pulls))),
            "Duplicate comments": sum(max(client.hubs_comments(number) - 1, 0) for number in numbers),
            "Sent without the owner's word": counts["unasked"],
            "Model calls while idle": counts["idle calls"],
            "Issues that did not reach their end": sum(
                states.get(number) != "landed" or number not in client.merged
                for number in numbers
                if number not in hopeless
            )
            + abs(len(hopeless) - len(left)),
            "Teams left running": len(self._team_ids()),
            "Planned kills and bad patches that were not made": (
                plan.kill_count - len(self.kills.made) + len(plan.flaws) - len(self.agents.tried)
            ),
        }
        return Outcome(figures, breaches)

    def _team_ids(self) -> set[str]:
        return {team.id for team in manifest.load_all(self.own)}

    def _data(self, *words: str) -> list | dict:
        return json.loads(self.hub.run(*words, "--json", code=None).stdout)

    def _say(self, text: str) -> None:
        print(f"{time.monotonic() - self.began:5.0f} s: {text}", file=sys.stderr, flush=True)


def _tmux(*words: str) -> str:
    """The owner's terminal."""
    socket = f"{os.environ['TMUX_TMPDIR']}/tmux-{os.getuid()}/default"
    return run("tmux", "-S", socket, *words, code=None).stdout


def _owners_command() -> int:
    shell = _tmux("display", "-p", "-t", "person", "#{pane_pid}").strip()
    return psutil.Process(int(shell)).children()[0].pid if shell else 0
