"""Importing and searching real sessions, and ten times as many, beside agentsview."""

import contextlib
import itertools
import json
import re
import shutil
import subprocess
import tarfile
from collections.abc import Iterator
from pathlib import Path

from . import hubs, tables
from .bench import Bench, Cases
from .timing import Process, run

SCALES = (1, 10)
HITS = 5
IDS = re.compile(rb'("(?:uuid|parentUuid|sessionId)": ?")')
PEER_SETTINGS = {"AGENTSVIEW_TELEMETRY_ENABLED": "0", "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1"}


def suite(bench: Bench) -> Iterator[str]:
    if not (source := bench.options.sessions):
        yield "Not run: --sessions names no folder with transcripts.tar.xz and queries.jsonl."
        return
    questions = [json.loads(line) for line in (source / "queries.jsonl").read_text().splitlines()]
    archives = [Archive(bench.scratch / f"sessions-{scale}", source, scale) for scale in SCALES]
    peer = bench.options.agentsview
    with without_network() if peer else contextlib.nullcontext([]) as prefix:
        columns = {archive.title: archive.cases(questions, prefix) for archive in archives}
        with archives[0].beside(peer, prefix, questions, columns) if peer else contextlib.nullcontext():
            yield from bench.table(columns)
    yield from ("", *archives[0].quality(questions))


class Archive:
    """A hub with a home of its own, in which Claude Code has `scale` copies of each session."""

    def __init__(self, root: Path, source: Path, scale: int) -> None:
        self.hub, self.home = hubs.Hub(root), Path(f"{root}-home")
        run("git", "init", self.hub.checkout)
        self.hub.run("new", self.hub.folder, "--repo", self.hub.checkout)
        self.count = size = 0
        (folder := self.home / ".claude/projects/app").mkdir(parents=True)
        with tarfile.open(source / "transcripts.tar.xz") as packed:
            for member in filter(tarfile.TarInfo.isfile, packed):
                data = packed.extractfile(member).read().replace(b"/CHECKOUT", bytes(self.hub.checkout))
                for number in range(scale):
                    name = f"{number}-{Path(member.name).name}" if number else Path(member.name).name
                    size += (folder / name).write_bytes(self.copy(data, number) if number else data)
                    self.count += 1
        self.title = f"{self.count} sessions, {size / 1e6:.0f} MB"

    def copy(self, transcript: bytes, number: int) -> bytes:
        """With the same ids, a copy would count as a fork."""
        return IDS.sub(rb"\g<1>%d-" % number, transcript)

    def command(self, prefix: list[str], *words: object, **options: object) -> Process:
        return Process(
            [*prefix, self.hub.program, "sessions", *words], env={"HOME": str(self.home)}, **options
        )

    def cases(self, questions: list[dict], prefix: list[str]) -> Cases:
        def forget() -> None:
            shutil.rmtree(self.hub.root / ".git/hub/history", ignore_errors=True)
            (self.hub.root / ".local/sessions.db").unlink(missing_ok=True)

        def search(*options: str) -> Process:
            return self.command(prefix, "search", *options, "--json", _words(questions), expect='"session"')

        self.command([], "import").run()
        return {
            "`sessions import`, masked and indexed": self.command(
                prefix, "import", before=forget, expect=f" {self.count} new"
            ),
            "`sessions import`, nothing new": self.command(prefix, "import", expect=" 0 new"),
            "`sessions search --keyword`": search("--keyword"),
            "`sessions search`": search(),
        }

    @contextlib.contextmanager
    def beside(
        self, peer: str, prefix: list[str], questions: list[dict], columns: dict[str, Cases]
    ) -> Iterator[None]:
        """Hold the import against a sync with no daemon, and the search against one with its daemon up."""

        def theirs(data: str, *words: object, alone: bool = False, **options: object) -> Process:
            env = PEER_SETTINGS | {"HOME": str(self.home), "AGENTSVIEW_DATA_DIR": str(self.home / data)}
            env |= {"AGENTSVIEW_NO_DAEMON": "1"} if alone else {}
            return Process([*prefix, peer, *words], env=env, label="agentsview", **options)

        importing, _, searching, _ = columns[self.title].values()
        importing.target = searching.target = 0.5
        importing.against = theirs(
            "fresh",
            "sync",
            alone=True,
            before=lambda: shutil.rmtree(self.home / "fresh", ignore_errors=True),
            expect=f"{self.count} sessions",
        )
        query = ("session", "search", _words(questions), "--fts", "--limit", 8, "--json")
        searching.against = theirs("kept", *query, expect='"matches"')
        theirs("kept", "sync", alone=True).run()
        try:
            theirs("kept", "daemon", "start").run()
            yield
        finally:
            theirs("kept", "daemon", "stop").run()

    def quality(self, questions: list[dict]) -> Iterator[str]:
        asked = "".join(f"{question['query']}\n" for question in questions)
        answers = self.command([], "search", "--stdin", "-n", HITS, stdin=asked).work(is_first=False)
        found = [[hit["session"] for hit in json.loads(line)] for line in answers.splitlines()]
        yield from tables.header("A commit's subject finds its session", f"Of {len(questions)}", "Target")
        for title, most, target in (("As the first hit", 1, ""), (f"In {HITS} hits", HITS, "85%")):
            pairs = zip(questions, found, strict=True)
            right = sum(not set(question["relevant"]).isdisjoint(hits[:most]) for question, hits in pairs)
            yield tables.line([title, f"{right}, {right / len(questions):.1%}", target])


def _words(questions: list[dict]) -> object:
    """A function that gives each searcher the same run of queries, with nothing that could be syntax."""
    return itertools.cycle(
        [" ".join(re.findall(r"\w+", question["query"])) for question in questions]
    ).__next__


@contextlib.contextmanager
def without_network() -> Iterator[list[str]]:
    """The words that start a command in one namespace, which has only a loopback. They need Linux."""
    argv = ["unshare", "--map-root-user", "--net", "sh", "-ec", "ip link set lo up; echo up; exec cat"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            raise RuntimeError("a peer is run with no network, which needs unshare and ip")
        yield ["nsenter", f"--target={holder.pid}", "--user", "--net", "--preserve-credentials"]
