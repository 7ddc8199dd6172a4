"""A running board, and requests to it."""

import http.client
import os
import shutil
import subprocess
from urllib.parse import urlencode, urlsplit

import pytest

from hub_checks.fronts.board.access import Access
from hub_checks.fronts.board.visit import Visit

from .pane import Pane


class Board:
    def __init__(self, url):
        self.url, self.parts = url, urlsplit(url)
        self.origin = f"http://{self.parts.netloc}"

    def ask(self, path="", form=None, **headers):
        """The status and the text. A path that starts with a slash goes without the token."""
        connection = http.client.HTTPConnection(self.parts.netloc, timeout=30)
        path = path if path.startswith("/") else self.parts.path + path
        connection.request("GET" if form is None else "POST", path, form and urlencode(form), headers)
        self.response = connection.getresponse()
        result = self.response.status, self.response.read().decode()
        connection.close()
        return result

    def press(self, action, **form):
        """As the page's script does."""
        return self.ask(f"do/{action}", {**form, "clock": self.ask("clock")[1]}, Origin=self.origin)


def visit(hub, **fields):
    """A request of the owner's, for calling a page or an action with no board running."""
    return Visit(Access(str(hub.root), 0, None, is_person=True, is_owner=True), fields)


@pytest.fixture
def start_board():
    """With no terminal, as an agent would."""
    started = []

    def start(hub, *variables):
        argv = ["env", *variables, hub / "bin/hub", "board"]
        started.append(subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True))
        return Board(started[-1].stdout.readline().strip())

    yield start
    for process in started:
        process.terminate()
        process.communicate()


@pytest.fixture
def start_at_terminal(tmux):
    def start(hub, answer="yes", *options, inside=()):
        pane = Pane.start(tmux, hub.root, *inside, hub / "bin/hub", "board", *options)
        pane.wait_for("Type yes")
        pane.press(answer, "Enter")
        pane.wait_for("Ctrl-C")
        board = Board(next(word for word in pane.screen().split() if word.startswith("http://")))
        board.pane = pane
        return board

    return start


@pytest.fixture
def page(home):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=15_000)

    with sync_playwright() as playwright:
        options = ["--disable-background-networking", "--no-proxy-server"]
        # A test's own temporary folder is too long a path for Chromium's socket.
        variables = {**os.environ, "TMPDIR": "/tmp"}
        browser = playwright.chromium.launch(executable_path=chromium, args=options, env=variables)
        page = browser.new_context().new_page()
        page.set_default_timeout(15_000)
        yield page
        browser.close()


@pytest.fixture
def open_board(start_at_terminal, page):
    """Opens the owner's board. The test fails if a script does, or if a page asks any other server."""
    errors, boards = [], []

    def open_(hub, name="", **options):
        boards.append(board := start_at_terminal(hub, "yes", "--no-open", **options))
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("pageerror", lambda error: errors.append(error))
        own = (board.url, "blob:", "data:")
        page.on("request", lambda request: request.url.startswith(own) or errors.append(request.url))
        page.goto(board.url + name)
        return board

    yield open_
    assert not errors


def press(place, name, answer):
    """Click a button in a page or in a part of one, and wait for what the board says."""
    from playwright.sync_api import expect

    place.get_by_role("button", name=name, exact=True).click()
    expect(getattr(place, "page", place).locator("#toast")).to_contain_text(answer, timeout=60_000)
