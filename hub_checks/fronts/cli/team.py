import argparse
import sys

from hub_checks.adapters.hosts import caller, markers
from hub_checks.base import defaults
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.flows.teams import activity, manifest, members, starting, watcher
from hub_checks.flows.teams.overnight import dispatch, trips
from hub_checks.flows.walls import choosing
from hub_checks.model.notes.folder_lookup import resolve_folder
from hub_checks.model.sessions.caller import Caller

from . import team_control, team_overnight
from .actions import Actions
from .approve import ask
from .output import show, warn, write, write_screen

EXAMPLE = 'bin/hub team start projects/app "Paginate the export, and add a CSV format"'
ACTIONS = {
    "start": "open an orchestrator for a task; what follows -- goes to the client",
    "add": "add an agent with a role from roles/",
    "status": "show who is working, idle, waiting or dead",
    "attach": "watch a team in tmux",
    "screen": "print an agent's screen",
    "answer": "press keys in an agent's dialog (owner only)",
    "handoff": "save a handoff, and be replaced by a fresh agent",
    "stop": "end a team's agents, or one",
    "resume": "start them again, as after a reboot",
    "cleanup": "stop a team and remove its worktrees, keeping all work",
    "fetch": "bring back the branches and notes of a team that was started with --on",
}
IN_PANES = ("launch", "keep")


def configure(parser: argparse.ArgumentParser) -> None:
    group = Actions(parser)
    actions = group.add_all(ACTIONS)
    actions |= {name: group.add(name, None) for name in (*IN_PANES, "receive")}
    for name, action in actions.items():
        if name not in ("start", "add", "handoff"):
            action.add_argument("name", nargs="?", default="", metavar="TEAM_OR_AGENT")
    add = actions["start"].add_argument
    add("folder")
    add("task")
    add("--repo", default="", help="from the folder's Code table; the default is its first row")
    add(
        "--branch", default="", help="where its work lands, made if new; by default the repo's default branch"
    )
    add("--on", metavar="MACHINE", help="run it on one of teams.machines, over ssh")
    actions["fetch"].add_argument(
        "--accept", action="store_true", help="review and install code (owner only)"
    )
    actions["receive"].add_argument("--repo", default="")
    add = actions["add"].add_argument
    add("role")
    add("--order", default="", metavar="ID")
    add("--task", default="", metavar="TEXT", help="what it should know besides")
    add("--team", default="", dest="name", metavar="TEAM")
    for name in ("start", "add"):
        actions[name].add_argument("--host", default="")
        actions[name].add_argument("--model", default="")
        actions[name].add_argument("--effort", default="", choices=defaults.EFFORTS)
    actions["answer"].add_argument("keys", nargs="*", metavar="KEY", help="such as 1, Escape, or Down Enter")
    actions["handoff"].add_argument("text", help="or - to read it from standard input")


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    end = words.index("--") if "--" in words and words[:1] == ["start"] else len(words)
    args = parser.parse_args(words[:end])
    args.client_args = words[end + 1 :]
    return args


def run(hub: Hub, args: argparse.Namespace) -> int:
    me = Caller(hub, None, None) if args.action in IN_PANES else caller.of_command(hub)
    if args.action == "start":
        _start(hub, me, args)
    elif args.action == "handoff":
        write(
            members.hand_off(
                hub, me, sys.stdin.read(2 * members.LONGEST_TASK) if args.text == "-" else args.text
            )
        )
    elif args.action == "receive":
        dispatch.receive(hub, args.name, args.repo)
    elif args.action == "fetch":
        team_overnight.fetch(hub, me, args)
    elif args.action == "status" and args.name and (trip := trips.named(hub, me, args.name)):
        ((far, text),) = trips.describe_all(hub, [trip])
        show(args, [far], text)
        return 3 if far["state"] == trips.UNKNOWN else 0
    elif args.action == "status":
        teams = [manifest.choose(hub, me, args.name)[0]] if args.name else manifest.visible(me.viewer)
        found = [activity.describe(hub, team) for team in teams]
        if not args.name:
            found += trips.describe_all(hub, trips.seen_by(hub, me))
        show(args, [data for data, _ in found], "\n".join(text for _, text in found) or "No teams.")
    elif args.action not in IN_PANES and (trip := trips.choose(hub, me, args.name)):
        team_overnight.act(hub, me, args, trip)
    elif args.action == "keep":
        watcher.Watcher(hub.root, args.name).run(_redraw)
    elif args.action == "add":
        wanted = members.Wanted(args.role, args.order, args.task, args.host, args.model, args.effort)
        member = members.add(hub, me, manifest.choose(hub, me, args.name)[0].id, wanted)
        data = {"address": member.address, "worktree": member.worktree, "branch": member.branch}
        show(
            args,
            data,
            f"Started {member.address}. It reports by message; bin/hub send {member.name} reaches it.",
        )
    else:
        team_control.act(hub, me, args)
    return 0


def _redraw(text: str) -> None:
    write_screen([("", text)], clears=True)


def _start(hub: Hub, me: Caller, args: argparse.Namespace) -> None:
    if (folder := resolve_folder(hub, args.folder, me.viewer)) is None:
        raise UsageError("a team works in a folder, not at the hub's root")
    lead = members.Wanted(manifest.LEAD, "", args.task, args.host, args.model, args.effort)
    approval = starting.request(hub, me, folder, lead, args.repo, args.branch, args.client_args)
    if args.on is not None:
        team_overnight.start(hub, args, approval)
    elif starting.waits_for_owner(hub, args.client_args):
        ask(hub, args, approval)
    else:
        if caveat := choosing.caveat(hub):
            warn(caveat)
        team = starting.start(hub, approval.action)
        # Before the owner leaves, so that a question about trust is not found only in the morning.
        if sys.stdout.isatty() and not markers.is_agent_session():
            activity.wait_until_started(hub, team)
        show(args, *activity.describe(hub, team))
