"""Diffs as the board shows them: each line with its kind, and a changed one with its place."""

import codecs
import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup, escape

from hub_checks.base import git
from hub_checks.base.hub import Hub
from hub_checks.features.orders import repos
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.orders.order import Order

from . import rendering

MOST_LINES, MOST_CHARACTERS = 1500, 200_000
ADD, CUT = "add", "cut"
HUNK = re.compile(r"(@@+) -(\d+)\S*(?: -\S+)* \+(\d+)")
# The owner's own settings must neither hide a change nor give the text another shape.
PLAIN = (
    "--no-color", "--no-ext-diff", "--no-textconv", "--no-notes", "--no-show-signature", "--no-relative",
    "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/", "--format=commit %h %s%n%w(0,4,4)%b",
)  # fmt: skip


class Line(NamedTuple):
    kind: str
    text: Markup
    # For a changed line of a commit. A removed one has the number that it had.
    commit: str = ""
    path: str = ""
    number: int = 0


class Commits(NamedTuple):
    """Some commits of a checkout, in git's words for a range."""

    repo: str
    words: tuple[str, ...]


def of_order(hub: Hub, order: Order) -> Commits | None:
    """The work that was handed in. None before there is any, or if this clone's checkout lacks it."""
    if not order.commit or not repos.commit_of(repo := repos.locate(hub, order), order.commit):
        return None
    start = repos.baselines(Ledger.read(hub), order, repo, order.commit)[1]
    return Commits(repo, (f"{start}..{order.commit}", "--"))


def of_commits(commits: Commits) -> list[Line]:
    """Commit by commit, since what one adds and the next removes is in the history too."""
    words = ["log", "--patch", "--cc", "--reverse", *commits.words]
    text = git.run(commits.repo, words[0], *PLAIN, *words[1:])
    return parse(text[: MOST_CHARACTERS + 1], f"For all of it: git {' '.join(words)}")


@functools.lru_cache(maxsize=40)
def parse(text: str, for_the_rest: str = "") -> list[Line]:
    lines = rendering.masked_lines(text[:MOST_CHARACTERS]) if text else []
    if len(text) <= MOST_CHARACTERS and len(lines) <= MOST_LINES:
        return list(_classified(lines))
    # The last line may end in half a secret, which no rule would mask.
    notice = Line("hunk", escape(f"The diff is cut here. {for_the_rest}"))
    return [*_classified(lines[:-1][:MOST_LINES]), notice]


def _classified(lines: list[str]) -> Iterator[Line]:
    """Only where a line stands tells `--- a/file` from a removed `-- comment`."""
    commit = path = kind = ""
    # How many marks start each line of the current hunk: one for each parent, and none outside a hunk.
    marks = old = new = 0
    for text in lines:
        if text.startswith(("commit ", "diff ")):
            kind, marks = "commit" if text.startswith("commit ") else "file", 0
            commit = text.split(" ")[1] if kind == "commit" else commit
        elif hunk := HUNK.match(text):
            kind, marks, old, new = "hunk", len(hunk[1]) - 1, int(hunk[2]), int(hunk[3])
        elif not marks:
            kind = ""
            if text.startswith(("--- ", "+++ ")) and text[4:] != "/dev/null":
                path = _path(text[4:])
            if not text.strip() or text.startswith(("index ", "--- ", "+++ ")):
                continue
        elif text.startswith("\\"):
            yield Line("", escape(text))
            continue
        else:
            # The later lines of a masked secret are empty, and of the first one's kind.
            if text:
                kind = CUT if "-" in text[:marks] else ADD if "+" in text[:marks] else ""
            place = (commit, path, old if kind == CUT else new) if text and kind and commit else ("", "", 0)
            old, new = old + (kind != ADD), new + (kind != CUT)
            if text:
                yield Line(kind, escape(text), *place)
            continue
        yield Line(kind, escape(text))


def _path(typed: str) -> str:
    """Git quotes an unusual name as C would, and puts a tab after one with a space."""
    name = typed.removesuffix("\t")
    if name.startswith('"'):
        name = codecs.escape_decode(name[1:-1].encode())[0].decode(errors="replace")
    return name[2:]
