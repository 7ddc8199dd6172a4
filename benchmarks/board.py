"""The board's start, and each page of a board that is running."""

import subprocess
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator

from hub_checks.fronts.board.views import PAGES

from . import hubs
from .bench import Bench, Cases
from .hubs import Hub
from .timing import Call, Failed

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
FIRST_TARGET, TARGET = 22, 5
# These need an owner, a past session, a checkpoint or a diff, which the hubs here lack.
UNTIMED = ("terminal", "session", "checkpoint", "line")


class Board:
    def __init__(self, hub: Hub) -> None:
        self.hub, self.process, self.url = hub, None, ""

    def fetch(self, page: str = "", **fields: str) -> str:
        """The first call starts the board."""
        if not self.process:
            argv = [self.hub.program, "board", "--no-open", "--read-only"]
            self.process = subprocess.Popen(
                argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
            )
            self.url = self.process.stdout.readline().strip()
        try:
            with DIRECT.open(f"{self.url}{page}?{urllib.parse.urlencode(fields)}") as response:
                return response.read().decode()
        except urllib.error.URLError as error:
            raise Failed(str(error)) from None

    def stop(self) -> None:
        if self.process:
            self.process.terminate()
            self.process.communicate()
            self.process = None


def suite(bench: Bench) -> Iterator[str]:
    boards = {title: Board(hub) for title, hub in bench.sized.items()}
    yield from bench.table({title: _cases(board, bench.text) for title, board in boards.items()})
    for board in boards.values():
        board.stop()
    yield from ("", f"Not timed: the pages {', '.join(f'`{name}`' for name in UNTIMED)}.")


def _cases(board: Board, text: list[str]) -> Cases:
    queries = hubs.queries(text)
    fields = {
        "order": lambda: {"id": "o-00000003"},
        "folder": lambda: {"name": board.hub.folder},
        "note": lambda: {"path": f"{board.hub.folder}/STATE.md"},
        "search": lambda: {"q": next(queries)},
    }
    return {
        "From `bin/hub board` to the first page": Call(board.fetch, after=board.stop, target=FIRST_TARGET),
        **{
            f"The `{name}` page": Call(
                lambda name=name: board.fetch(name, **fields.get(name, dict)()), target=TARGET
            )
            for name in PAGES
            if name not in UNTIMED
        },
    }
