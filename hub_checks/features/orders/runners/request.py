"""One run of a check, as a runner's adapter sees it."""

import glob
import os
import re
import shlex
import shutil
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from hub_checks.base import files, git
from hub_checks.base.errors import UnknownError

from .results import Test

MAX_BYTES = 50_000_000
COLOUR = re.compile(r"\x1b(\[[\d;?]*[A-Za-z]|\(B)|[\r\x16]")
NO_CODE = re.compile(r"[\s{}()\[\],;]*($|//|/\*|\* |\*/|\*$)")


class Relayed(NamedTuple):
    """What a program printed under startup/hub_relay.py."""

    folder: str
    text: str
    has_failed: bool


@dataclass
class Request:
    command: str
    # The client's checkout, and the top of its clean copy.
    checkout: str
    top: str
    # The copy of startup/, and an empty folder for this run's reports.
    startup: str
    reports: str
    # The check's environment, which the adapters add to.
    env: dict[str, str]
    only: Sequence[Test]
    # The lines to watch, by file.
    cover: Mapping[str, Collection[int]]

    @property
    def shims(self) -> str:
        """A folder that goes at the front of PATH."""
        return f"{self.reports}/.bin"

    @cached_property
    def tracked(self) -> list[str]:
        return git.paths(self.top, "ls-files")

    def named(self, name: str) -> list[str]:
        """The tracked files of this name, in any folder."""
        return [path for path in self.tracked if f"/{path}".endswith(f"/{name}")]

    def which(self, program: str) -> str | None:
        return shutil.which(program, path=self.env["PATH"])

    def add(self, variable: str, *words: str) -> None:
        self.env[variable] = " ".join([self.env.get(variable, ""), *words]).strip()

    def shim(self, name: str, body: str) -> str:
        """Put a shell script on the check's PATH, and return its path."""
        files.write_atomic(path := f"{self.shims}/{name}", f"#!/bin/sh\n{body}\n", mode=0o700)
        return path

    def starting(self, script: str, *words: str) -> str:
        """The line of a shim that hands over to a script of startup/."""
        return f'exec {shlex.join([sys.executable, "-ESB", f"{self.startup}/{script}", *words])} "$@"'

    def written(self, pattern: str) -> list[str]:
        return sorted(glob.glob(f"{glob.escape(self.reports)}/{pattern}"))

    def relayed(self, runner: str) -> Iterator[Relayed]:
        for path in self.written(f"{runner}.*.output"):
            folder, _, rest = text_of(path).partition("\n")
            text, _, code = rest.rpartition("\n")
            yield Relayed(folder, text, code != "0")

    def relative(self, path: str) -> str:
        """A path from the copy's top; empty if it is outside. One that is not full starts at the top."""
        full = os.path.normpath(os.path.join(self.top, path))
        return full[len(self.top) + 1 :] if full.startswith(f"{self.top}/") else ""

    def code_among(self, path: str, numbers: set[int]) -> set[int]:
        """Those of a file's lines that are watched, and hold more than brackets or a comment in C's style."""
        lines = enumerate(text_of(f"{self.top}/{path}").split("\n"), 1)
        code = {number for number, line in lines if not NO_CODE.match(line)}
        return code & numbers & set(self.cover[path])

    def plain(self, text: str) -> str:
        """A name or message without colours, and without the copy's place, which differs from run to run."""
        return COLOUR.sub("", text).replace(f"{self.top}/", "").encode(errors="replace").decode()


def text_of(path: str) -> str:
    """A report or log without colours. Raises UnknownError if it is too large."""
    if not os.path.isfile(path):
        return ""
    if os.path.getsize(path) > MAX_BYTES:
        raise UnknownError(f"its tests print over {MAX_BYTES // 1_000_000} MB; have them log less")
    with open(path, encoding="utf-8", errors="replace", newline="") as file:
        return COLOUR.sub("", file.read())
