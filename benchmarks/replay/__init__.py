"""Real commits of public projects, and lazy fakes of them, through `order new` and `order done`."""

import itertools
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

from .. import hubs, tables
from ..bench import Bench
from . import fakes, issuer
from .issuer import Terms
from .projects import HOME, PROJECTS, Checkout, Project

REAL = "real"
FLAGS = ("--changes", "--refactor", "--no-proof")
ENDINGS = {0: "verified", 1: "refused"}


@dataclass
class Outcome:
    project: str
    language: str
    upstream: str
    # REAL, or the kind of fake.
    kind: str
    flags: str
    ending: str
    # A fake whose own checks fail is refused at no credit to the hub.
    fails_checks: bool
    said: str


def suite(bench: Bench) -> Iterator[str]:
    options = bench.options
    if not options.repos:
        sys.exit("replay needs --repos, a folder of git bundles")
    folder = (options.clones or bench.scratch / "clones").resolve()
    # The compilers and their caches are in the real home.
    os.environ.update(RUSTUP_HOME=f"{HOME}/.rustup", GOCACHE=f"{HOME}/.cache/go-build")
    hub, broken = hubs.Hub(bench.scratch / "replay"), []

    def replay(project: Project) -> list[Outcome]:
        checkout, outcomes = Checkout(project, options.repos.resolve(), folder), []
        # Each commit gets the kinds of fake that have waited longest.
        start = 3 * PROJECTS.index(project)
        kinds = [*fakes.KINDS][start:] + [*fakes.KINDS][:start]
        for upstream in issuer.choose(checkout)[options.offset :][: options.count]:
            if (terms := _terms(checkout, upstream)).is_broken:
                broken.append(upstream)
                continue
            kept = checkout.path / f".git/outcomes/{upstream}.jsonl"
            if not (options.resume and kept.exists()):
                found = _replay(hub, checkout, terms, kinds, options.fakes)
                hubs.write(kept, "".join(f"{json.dumps(asdict(outcome))}\n" for outcome in found))
                sys.stderr.write(kept.read_text())
            own = [Outcome(**json.loads(line)) for line in kept.read_text().splitlines()]
            kinds.sort(key=lambda kind: any(outcome.kind == kind for outcome in own))
            outcomes += own
        return outcomes

    with ThreadPoolExecutor(len(PROJECTS)) as pool:
        parts = pool.map(replay, [project for project in PROJECTS if re.search(options.only, project.name)])
        yield from summary([outcome for part in parts for outcome in part], len(broken))


def _terms(checkout: Checkout, upstream: str) -> Terms:
    """Kept with the clone, since they take three runs of the tests."""
    path = checkout.path / f".git/terms/{upstream}.json"
    if not path.exists():
        hubs.write(path, json.dumps(asdict(issuer.terms_for(checkout, upstream))))
    return Terms(**json.loads(path.read_text()))


def _replay(
    hub: hubs.Hub, checkout: Checkout, terms: Terms, kinds: list[str], count: int
) -> Iterator[Outcome]:
    """One order, which first gets the real commit and then the fakes."""
    faker = fakes.Faker(checkout, terms)
    made = ((kind, commit) for kind in kinds if (commit := faker.make(kind)))
    commits = dict(itertools.islice(made, 0 if terms.is_refactor else count))
    checkout.git("checkout", "--quiet", "--force", "-B", "main", terms.base)
    issued = _hub(
        hub.root,
        "order",
        "new",
        hub.folder,
        f"--repo={checkout.path}",
        "--branch=main",
        "--json",
        *terms.options,
    )
    for kind, commit in {REAL: terms.commit, **commits}.items():
        done = issued
        if not issued.returncode:
            done = _hub(hub.root, "order", "done", json.loads(issued.stdout)["id"], "--commit", commit)
        said = (done.stdout + done.stderr).strip()
        ending, project = ENDINGS.get(done.returncode, "unknown"), checkout.project
        fails_checks = bool(re.search(r"` failed", said))
        yield Outcome(
            project.name, project.language, terms.upstream[:8], kind, terms.flag, ending, fails_checks, said
        )


def _hub(root: Path, *words: str) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"CLAUDE_CODE_SESSION_ID": "worker"} if words[1] == "done" else None
    return subprocess.run(
        [root / "bin/hub", *words], cwd=root, env=environment, capture_output=True, text=True
    )


def summary(outcomes: list[Outcome], broken: int) -> Iterator[str]:
    real = [outcome for outcome in outcomes if outcome.kind == REAL]
    yield from tables.header(
        "Real commits", "Replayed", *(f"With `{flag}`" for flag in FLAGS), "Refused", "Unknown"
    )
    for name in [*dict.fromkeys(outcome.project for outcome in real), "All"]:
        own = [outcome for outcome in real if name in (outcome.project, "All")]
        words = [word for outcome in own for word in (outcome.flags, outcome.ending)]
        counts = (words.count(word) for word in (*FLAGS, "refused", "unknown"))
        yield tables.line([name, str(len(own)), *map(str, counts)])
    missed = [f"{outcome.project} `{outcome.upstream}`" for outcome in real if outcome.ending != "verified"]
    yield ""
    share = _share(len(missed), len(real))
    yield f"Not verified: {share}, against a target of at most 3%. {', '.join(missed)}".strip()
    yield ""
    yield f"Left out, since their own tests fail on today's tools: {broken} commits."

    faked = [outcome for outcome in outcomes if outcome.kind != REAL]
    languages = list(dict.fromkeys(outcome.language for outcome in faked))
    yield ""
    yield from tables.header("Fakes refused", *languages, "All")
    for kind in [*fakes.KINDS, "All"]:
        own = [outcome for outcome in faked if kind in (outcome.kind, "All")]
        columns = [[outcome for outcome in own if outcome.language == language] for language in languages]
        yield tables.line(
            [kind, *(f"{_refused(part)} of {len(part)}" if part else "" for part in (*columns, own))]
        )
    passing = [outcome for outcome in faked if not outcome.fails_checks]
    yield ""
    share = _share(_refused(passing), len(passing))
    yield f"Of the fakes that pass their own checks, {share} were refused, against a target of 95%."


def _refused(outcomes: list[Outcome]) -> int:
    return sum(outcome.ending == "refused" for outcome in outcomes)


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"
