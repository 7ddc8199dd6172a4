import json
import os
import re
from html.parser import HTMLParser
from urllib.parse import urlencode

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from support.hubs import APP, CI
from support.shell import git, run, script, wait_for, write

from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import State
from hub_checks.base.records.reviews import QUEUE, Item, Queue
from hub_checks.features.comms import drafts
from hub_checks.fronts.board import markdown, rendering, views
from hub_checks.fronts.board.actions import ACTIONS

SCRIPT = "<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"
PAGES = (*views.MENU, f"folder?name={APP}&tidy=yes", "sessions", "checkpoints", "report", "search?q=zebra")
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


def ledger(hub):
    return json.loads(hub.run("ledger", "show", "--json").stdout)


def test_the_owner_approves_rejects_searches_and_messages(hub, ask_to_push, start_at_terminal, page):
    wanted = ask_to_push("main", {"retry.py": f"TRIES = 3\n{SCRIPT}\n"})
    work = git(ask_to_push.repo, "rev-parse", "HEAD")
    unwanted = ask_to_push("risky", {"drop.sql": "DROP TABLE users;\n"})
    links = "[a](javascript:alert(1)) ![b](http://127.0.0.1:1/b.png) [state](STATE.md)"
    filler = "Filler.\n\n" * 80
    note = f"---\ntitle: Plan\n---\n# Plan\n\n{filler}## Stripes\n\nA zebra. {SCRIPT} {links}\n"
    write(hub / APP / "plan.md", note)
    session = hub.session(APP)
    session.start()
    board, requests, errors = start_at_terminal(hub, "yes", "--no-open"), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(board.url)

    why = page.locator(f"#{unwanted}").get_by_label("Why not")
    why.fill("Not today")
    hub.set_state(APP, broken=[f"Login fails {SCRIPT}"])
    expect(page.locator("#broken")).to_contain_text(f"Login fails {SCRIPT}")
    expect(why).to_be_focused()
    expect(page.locator(f"#{wanted} .diff")).to_contain_text(f"+TRIES = 3+{SCRIPT}")
    why.press("Enter")
    expect(page.locator(f"#{unwanted}")).to_have_count(0)
    page.locator(f"#{wanted}").get_by_role("button", name="Approve").click()
    expect(page.locator("#toast")).to_contain_text("Done: push")
    expect(page.locator(".approval")).to_have_count(0)
    assert git(ask_to_push.forge, "for-each-ref", "--format=%(objectname)") == work
    found = [(each["kind"], each["approval"], each.get("why")) for each in ledger(hub)]
    assert found == [("reject", unwanted, "Not today"), ("approve", wanted, None), ("push", wanted, None)]
    assert "nothing called" in board.press("approve", id=wanted)[1]

    with page.expect_navigation():  # Until the page has loaded its script.
        page.keyboard.press("4")
    page.get_by_label(f"Message to {session.address}").fill(f"Rebase first {SCRIPT}")
    page.keyboard.press("Enter")
    expect(page.locator("#messages")).to_contain_text(f"Rebase first {SCRIPT}")
    assert "Rebase first" in session.prompt()

    for key in ("Escape", "/", *"zebra", "Enter"):
        page.keyboard.press(key)
    page.get_by_role("link", name="Stripes").click()
    expect(page.locator("#hit")).to_have_text("Stripes")
    expect(page.locator("#hit")).to_be_in_viewport()
    expect(page.locator(".note")).to_contain_text(SCRIPT)
    assert page.locator("main script, main img, main [href^=javascript]").count() == 0
    page.get_by_role("link", name="state", exact=True).click()
    expect(page.locator(".note")).to_contain_text("Login fails")
    page.set_viewport_size({"width": 360, "height": 700})
    for name in PAGES:
        page.goto(board.url + name)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, name
        assert "ran" not in page.title()
    assert all(url.startswith(board.url) for url in requests)
    assert not errors
    page.goto(board.url)
    board.pane.press("C-c")
    expect(page.locator("#offline")).to_contain_text("has stopped")


def test_only_its_own_page_is_answered_and_only_with_notes(
    hub, ask_to_push, start_at_terminal, on_path, tmp_path
):
    approval = {"id": ask_to_push("main", {"a": "1\n"})}
    script(on_path / "xdg-open", f'echo "$@" > {tmp_path}/arguments; cp -p "$1" {tmp_path}/doorway')
    board = start_at_terminal(hub)
    wait_for((tmp_path / "doorway").exists)
    assert board.parts.path not in (tmp_path / "arguments").read_text()
    wait_for(lambda: board.url in (tmp_path / "doorway").read_text())
    assert (tmp_path / "doorway").stat().st_mode & 0o077 == 0
    for path in ("/", "/now", "/static/board.js", f"/{'0' * 48}/", "/%ff/"):
        assert board.ask(path)[0] == 403
    assert board.ask("/do/approve", approval, Origin=board.origin)[0] == 403
    assert board.ask(Host="example.com")[0] == board.ask(Origin="http://example.com")[0] == 403
    for headers in ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}):
        assert board.ask("do/approve", approval, **headers)[0] == 403
    assert board.ask(f"do/approve?{urlencode(approval)}")[0] == 405
    assert board.ask("do/send", {"text": "x" * 101_000}, Origin=board.origin)[0] == 413
    assert "too late" in board.ask("do/approve", approval, Origin=board.origin)[1]
    assert ledger(hub) == []
    assert board.ask("socket", Origin=board.origin, **UPGRADE)[0] == 101
    for headers in ({}, {"Origin": "http://127.0.0.1:1"}, {"Origin": board.origin, "Host": "example.com"}):
        assert board.ask("socket", **headers, **UPGRADE)[0] == 403
    assert board.ask("/socket", Origin=board.origin, **UPGRADE)[0] == 403
    (hub / APP / "out.png").symlink_to(write(tmp_path / "outside.png", "A zebra outside"))
    for path in (f"{APP}/out.png", "../outside.png", "hub.yml", "a\0.png"):
        assert board.ask(f"picture?{urlencode({'path': path})}")[0] == 409
    (hub / APP / "out.md").symlink_to(write(tmp_path / "outside.md", "A zebra outside"))
    write(hub / ".local/hidden.md", "A zebra")
    outside = ("../outside.md", tmp_path / "outside.md", f"{APP}/out.md", ".local/hidden.md", ".git/config")
    for path in (*outside, "hub.yml", "", "a\0b"):
        assert board.ask(f"note?{urlencode({'path': path})}")[0] == 404
    assert board.ask("static/../app.py")[0] == board.ask("order?id=none")[0] == 404
    assert "No note matches" in board.ask("search?q=zebra")[1]
    hub.add_repo(CI, tmp_path / "okapi")
    assert re.search(r"(?s)<strong>okapi.*okapi/README.md:1", board.ask("search?q=okapi")[1])
    assert "default-src 'none'" in board.response.getheader("Content-Security-Policy")
    assert not list(hub.root.glob(".local/board-*"))
    assert "is taken" in hub.run("board", "--port", board.parts.port, code=1).stderr


def test_an_agents_board_is_read_only_and_hides_private_folders(hub, ask_to_push, start_board):
    approval = ask_to_push("main", {"a": "1\n"})
    hub.configure(private=[CI])
    hub.set_state(CI, broken=["A zebra got out"])
    hub.run("journal", CI, "A zebra was seen")
    hub.run("journal", APP, "All calm")
    board = start_board(hub, f"AGENT_HUB={hub.root}", f"AGENT_FOLDER={APP}")
    for name in ACTIONS:
        form = {"id": approval, "to": "main", "text": "Hello"}
        assert board.ask(f"do/{name}", form, Origin=board.origin) == (403, "This board is read-only.")
    today = f"note?path=journal/{max(hub.root.glob('journal/2*.md'), key=os.path.getmtime).name}"
    for name in (*PAGES, today, f"journal?folder={CI}"):
        code, text = board.ask(name)
        assert (code, "A zebra" in text, "do/approve" in text) == (200, False, False), name
    assert "All calm" in board.ask(today)[1]
    write(hub / CI / "cage.png", "A zebra")
    for name in (f"note?path={CI}/STATE.md", f"folder?name={CI}", f"picture?path={CI}/cage.png"):
        assert board.ask(name)[0] in (404, 409)
    assert board.ask("socket", Origin=board.origin, **UPGRADE)[0] == 403


@pytest.mark.long
def test_orders_goals_monitors_comms_and_panes_are_shown(hub, ask_to_push, team, start_board):
    terms = ["--title", "Add paging", "--why", "Big", "--check", "test -f paging", "--bounds", "None"]
    order = json.loads(hub.run("order", "new", APP, *terms, "--no-tests", "--json").stdout)["id"]
    git(ask_to_push.repo, "switch", "-qc", "work")
    ask_to_push("work", {"paging": "1\n"})
    counts = ["--passed", 0, "--failed", 0, "--skipped", 0, "--uncertain", "The last page"]
    hub.run("order", "receipt", order, "--status", "pass", "--commit", "work", *counts)
    hub.run("order", "verify", order)
    hub.run("goal", "new", APP, "Fast exports")
    for code in (0, 1):
        script(hub / APP / "monitors.d/disk.sh", f"echo {'ALERT full' if code else 'fine'}; exit {code}")
        hub.run("monitor", code=None)
    own = Hub(str(hub.root))
    review = Item(
        "k", "requested", "acme/api", 12, "javascript:1", f"Retry {SCRIPT}", True, "", "asked of you"
    )
    QUEUE.at(own).write(Queue(1, [review]))
    drafts.move(own, [drafts.new("C123 top-level", "It ships today")], State.HELD, "quiet hours")
    board = start_board(hub)
    comms = board.ask("comms")[1]
    assert re.search(r"(?s)Retry &lt;script.*acme/api#12.*It ships today.*quiet hours", comms)
    assert "javascript:" not in comms
    assert re.search(r"(?s)lane-verified.*Add paging.*Fast exports", board.ask("work")[1])
    assert re.search(r"(?s)The last page.*Verified: ", board.ask(f"order?id={order}")[1])
    assert re.findall(r'<i data-is="(\w+)"', board.ask("monitors")[1]) == ["ok", "alert"]
    assert "Do you trust &lt;b&gt;this&lt;/b&gt; folder?" in board.ask("agents")[1]
    run("tmux", "-S", team["socket"], "send-keys", "-t", "orchestrator", "1", "Enter")
    wait_for(lambda: "Answered 1" in board.ask("agents")[1])


@pytest.mark.long
def test_another_hub_opens_in_its_own_process(hub, first_hub, tmp_path, start_at_terminal, start_board, page):
    other = first_hub.copy_to(tmp_path / "second")
    other.configure(name="globex")
    other.run("setup")
    other.set_state(APP, broken=["Only at Globex"])
    hub.configure(env={"CLIENT_MARK": "acme"})
    assert "globex" not in start_board(hub).ask()[1]
    board = start_at_terminal(hub, "no", "--no-open")
    page.goto(board.url)
    expect(page.locator("header")).to_contain_text("read-only")
    hub.configure(env={"ANOTHER_MARK": "acme"})
    page.get_by_title("Switch hub").click()
    with page.context.expect_page() as opened:
        page.get_by_role("button", name="globex").click()
    expect(opened.value.locator("#broken")).to_contain_text("Only at Globex")
    assert "Only at Globex" not in board.ask()[1]
    assert board.ask("/" + opened.value.url.split("/", 3)[3])[0] == 403
    pid = int(board.pane.tmux("display", "-p", "-t", board.pane.target, "#{pane_pid}"))
    (child,) = psutil.Process(pid).children()
    assert "CLIENT_MARK" not in child.environ()
    other.run("uninstall")
    assert "globex" not in board.ask()[1]
    board.pane.press("C-c")
    wait_for(lambda: not child.is_running())


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))


def test_a_link_leads_to_a_page_or_is_none():
    shown = rendering.prose(f"[a](docs/a.md) [b]({APP}/) [c](ssh://box)", "hub")
    addresses = [attributes.get("href") for tag, attributes in Tags(shown).found if tag == "a"]
    assert addresses == ["note?path=docs%2Fa.md", "folder?name=projects%2Fapp", None]


PIECES = [*"<>[]()!`\"'\n #&:/\\|", "script", "img src=x", "javascript:", "](", "//a", "bin/hub a", "data:"]
PIECES += ["> [!", "==", "[^a]", "- [x] ", "```html\n", "```mermaid\n", "a.png", "www.a.b", " onload="]
ATTRIBUTES = {"id", "class", "href", "src", "alt", "rel", "target", "tabindex", "data-is", "data-own"}
ATTRIBUTES |= {"type", "checked", "disabled", "aria-label", "start", "title"}


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_text_becomes_an_element_that_runs_or_loads(text):
    assert {tag for tag, _ in Tags(rendering.with_code(text)).found} <= {"code"}
    text = f"{text} [link]({text}) ![{text}]({text}.png)"
    shown = [markdown.note(text, f"{APP}/a.md", 1), rendering.prose(text, APP), rendering.snippet(text)]
    for tag, attributes in Tags("".join(shown)).found:
        assert tag not in ("script", "iframe", "form")
        assert {*attributes} <= ATTRIBUTES
        assert attributes.get("src", "picture?").startswith("picture?")
        assert attributes.get("href", "#").startswith(
            ("#", "note?", "folder?", "picture?", *markdown.OUTSIDE)
        )
