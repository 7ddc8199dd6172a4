"""A secret in every kind of note and field, and every front that shows one."""

import json
import time
from hashlib import sha256
from urllib.parse import urlencode

from support.hubs import APP, CI
from support.past_sessions import Transcript
from support.secrets import token
from support.shell import commit, script, write
from support.slack import ME, TEAM

from hub_checks.fronts.board.views import PAGES
from hub_checks.fronts.cli.catalog import COMMANDS

pytest_plugins = ["support.board", "support.tool_client"]

LISTINGS = [
    *("context --all", f"context {APP} --rules", "status", "remind", "brain search planted -n 60"),
    *(
        "brain status",
        "brain recalled",
        "who",
        "inbox --sent",
        "claim",
        "usage",
        "order list --all",
        "order show {order}",
    ),
    *("goal list", "goal show {goal}", "ledger show", "approvals", "away", "team status", "comms status"),
    *("standing", "tickets list", "wall hub"),
    *("sessions list", "sessions search planted", "sessions show past", "undo --list", "why HEAD"),
    *("monitor --dry-run", "monitor status", "schedule status", "doctor --offline", "scan .", "sync", "tidy"),
]
PLAIN = [
    "context",
    "briefing --plain",
    "handover --output -",
    "report --hours --output -",
    "comms log",
    "gates",
    "work nowhere",
]
# The rest only change things, or show nothing that a note holds.
OTHER_COMMANDS = """forget guard
board mcp journal state remember new archive send release exchange push approve reject
secret remote notify allow setup connect disconnect update import list completion uninstall browser finish"""


class Plants:
    def __init__(self):
        self.secrets, self.expected = {}, []

    def secret(self, place):
        return self.secrets.setdefault(place, token(len(self.secrets)))

    def __call__(self, place):
        """Words that some front must show, then a secret that none may."""
        self.expected.append(f"planted-{place}")
        return f"planted-{place} {self.secret(place)}"

    def found_in(self, text):
        """Half a secret counts too."""
        return [
            place for place, secret in self.secrets.items() if secret[4:14] in text or secret[-10:] in text
        ]


def add_record(hub, log, **fields):
    """As a clone without gates, or with an older scanner, would have written it."""
    path = hub / log / "elsewhere.tsv"
    lines = path.read_text().splitlines() if path.exists() else []
    head = {"n": len(lines) + 1, "at": int(time.time() * 1000) + len(lines), "by": "sam"}
    body = json.dumps({**head, **fields, "prev": lines[-1][:64] if lines else ""})
    write(path, "".join(f"{line}\n" for line in [*lines, f"{sha256(body.encode()).hexdigest()}\t{body}"]))


def plant_in_notes(hub, plant, checkout):
    today = time.strftime("%Y-%m-%d", time.gmtime())
    hub.set_state(APP, broken=[plant("broken")], waiting=[f"Robin: {plant('wait')}"], next=[plant("next")])
    write(hub / CI / "STATE.md", f"---\nlive: {plant('property')}\n---\n## {plant('heading')}\n- an item\n")
    # As grep highlights a match.
    coloured = plant("colours").replace("p_", "\x1b[31mp_\x1b[0m")
    write(hub / APP / "memory/coloured.md", coloured)
    hub.set_repos(APP, (f"https://sam:{plant.secret('repo')}@github.com/acme/infra.git", checkout))
    hub.set_repos(CI, ("acme/web", f"~/{plant.secret('checkout')}"))
    write(hub / "ACCESS.md", f"## Machines\n- {plant('access')}\n")
    write(hub / APP / "AGENTS.md", f"{plant('rules')}\n")
    fields = f"description: {plant('description')}\nrests_on: [{plant.secret('rests-on')}]"
    write(hub / APP / "memory/fact.md", f"---\n{fields}\n---\n{plant('fact')}\n")
    write(hub / APP / "memory/MEMORY.md", f"- {plant('index')}\n")
    plant.secrets["labelled"] = "Xk9#" + "mQ2vLp7w!Rt4"
    write(hub / APP / "memory/db-password.md", plant.secrets["labelled"])
    write(hub / APP / "notes.md", f"{plant('note')} [a link]({plant.secret('link')}.md)\n")
    write(
        hub / APP / "REMINDERS.md", f"- 2020-01-01 09:00: {plant('reminder')}\n- {plant.secret('undated')}\n"
    )
    write(hub / "REMINDERS.md", f"- 2020-01-01: {'a word ' * 32}{plant.secret('cut reminder')}\n")
    entries = [
        plant("opening"),
        coloured,
        f"## 23:57 UTC · {plant.secret('entry heading')}\nAn entry.",
        f"## 23:58 UTC · {APP}\n{'a word ' * 26}{plant.secret('cut entry')}",
        f"## 23:59 UTC · {APP}\n{plant('entry')}",
    ]
    write(hub / f"journal/{today}.md", "\n".join(entries))


def plant_in_names(hub, plant):
    hub.set_state(f"ops/{plant.secret('folder name')}", broken=["It is down."])
    write(hub / APP / f"memory/{plant.secret('memory name')}.md", "A planted fact.")
    write(hub / APP / f"memory/{plant.secret('unreadable memory name')}.md", b"\xff")
    write(hub / APP / f"{plant.secret('note name')}.md", "A planted note.")
    write(hub / APP / f"{plant.secret('picture name')}.png", b"\x89PNG")
    write(
        hub / f"journal/{time.strftime('%Y-%m-%d', time.gmtime())}.{plant.secret('journal name')}.md", b"\xff"
    )
    script(hub / APP / f"monitors.d/{plant.secret('monitor name')}.sh", "echo ALERT planted")


def plant_in_records(hub, plant, order, goal):
    terms = dict.fromkeys(("repo", "base", "branch", "prepare", "text"), "main")
    terms |= {"checks": [f"echo {plant('check')}"], "paths": [], "after": [], "has_tests": True}
    add_record(hub, "ledger", kind="issue", order=order, folder=APP, title=plant("title"), **terms)
    counts = {"passed": 0, "failed": 0, "skipped": 0, "status": "blocked", "commit": "a", "branch": "b"}
    add_record(hub, "ledger", kind="receipt", order=order, uncertain=plant("receipt"), **counts)
    write(hub / APP / f"orders/{order}.md", f"# An order\n{plant('order')}\n")
    add_record(hub, "goals", kind="new", goal=goal, folder=APP, title=plant("goal"), note=plant("goal-note"))
    script(hub / APP / "monitors.d/site.sh", f"echo ALERT {plant('monitor')}")
    hub.run("monitor", "--auto")
    now = int(time.time()) + 5
    row = [now, "alert", f"{APP}/monitors.d/site.sh", now, plant.secret("monitor status"), plant("table")]
    write(hub / "monitors/elsewhere.tsv", "\t".join(map(str, row)) + "\n")


def plant_through_commands(hub, plant, checkout):
    sender = hub.session(CI, "sender")
    sender.start()
    sender.prompt(f"Use {plant.secret('prompt')} to call the staging API")
    sender.run("send", APP, plant("message"))
    sender.run("claim", checkout / "README.md", "--why", plant("claim"))
    draft = f"to: {TEAM} top-level\nfrom: {plant.secret('draft header')}\n---\n{plant.secret('draft')}"
    sender.run("comms", "draft", "-", stdin=draft, code=None)
    hub.run("notify", plant("notification"))


def test_no_front_shows_a_secret(hub, tools, start_board, on_path, tmp_path, monkeypatch):
    notified = tmp_path / "notified"
    for program in ("notify-send", "osascript"):
        script(on_path / program, f'echo $* >> "{notified}"')
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={tmp_path}/no-bus")
    hub.configure(slack={"user": ME, "api_url": "http://127.0.0.1:9/api/"})
    plant, ids = Plants(), {"order": "o-1234abcd", "goal": "g-1234abcd"}
    checkout = hub.add_repo(APP, tmp_path / "code")
    sessions = {"root": hub.session(None, "root"), "folder": hub.session(APP, "folder")}
    for session in sessions.values():
        session.start()
    plant_in_notes(hub, plant, checkout)
    plant_in_names(hub, plant)
    plant_in_records(hub, plant, **ids)
    plant_through_commands(hub, plant, checkout)
    past = Transcript("past", checkout).prompt(plant("asked")).answer(plant("answered"))
    past.command(plant("run"), plant("failed"), failed=True).edit(plant.secret("path"), plant("edited"))
    commit(checkout, f"{plant('commit')} {'a word ' * 19}{plant.secret('cut commit')}", days_ago=-0.001)

    shown = {}
    for name, session in sessions.items():
        shown[f"{name} changes"] = session.prompt()
        asked = ("planted-fact", "planted-access", "planted-answered")
        shown[f"{name} recall"] = "".join(map(session.prompt, asked))
        shown[f"{name} stop"] = str(session.stop())
        # The second brief comes from the caches.
        shown[f"{name} brief"] = session.start() + session.hook("SubagentStart", agent_type="any")
    sessions["folder"].end()
    for line in [*PLAIN, *LISTINGS, *(f"{line} --json" for line in LISTINGS)]:
        result = hub.run(*line.format(**ids).split(), code=None)
        shown[line] = result.stdout + result.stderr
        assert "usage: " not in result.stderr, line
    calls = [
        *(("brief", {"folder": folder}) for folder in ("hub", APP)),
        ("search", {"query": "planted", "limit": 30}),
        *(("order", {"action": action, "id": ids["order"]}) for action in ("list", "show")),
        *((name, {}) for name in ("goal", "who")),
        ("inbox", {"show": "earlier"}),
    ]
    shown |= {f"tool {name} {given}": tools(name, **given) for name, given in calls}
    shown["tool refusal"] = tools.refusal("brief", folder="nowhere")
    board, notes = (
        start_board(hub),
        [str(path.relative_to(hub.root)) for path in hub.root.glob("[!.]*/**/*.md")],
    )
    pages = [f"{page}?q=planted&id={ids['order']}" for page in PAGES]
    pages += [f"note?{urlencode({'path': path})}" for path in notes if not plant.found_in(path)]
    shown |= {f"board {page}": board.ask(page)[1] for page in pages}
    shown["notifications"] = notified.read_text()

    leaks = {front: places for front, text in shown.items() if (places := plant.found_in(text))}
    assert not leaks, "\n".join(f"{front}: {places}" for front, places in leaks.items())
    assert not [front for front, text in shown.items() if "internal error" in text]
    everything = "\n".join(shown.values())
    assert not [words for words in plant.expected if words not in everything]


def test_every_command_is_read_above_or_shows_no_note():
    read = {line.split()[0] for line in [*PLAIN, *LISTINGS]}
    assert not set(COMMANDS) - read - set(OTHER_COMMANDS.split())
