"""The results of an order's checks at its base, kept for the next order."""

import contextlib
import dataclasses
import json
import os
import time
from collections.abc import Collection
from functools import cached_property
from hashlib import sha256

import msgspec

from hub_checks.base import files
from hub_checks.scanner.display import one_line

from .. import clean_copy
from ..runners.results import BAD, Result, Run, Test
from .case import Case
from .checking import Checker, Round, Tree

MOST_KEPT = 100
# What the key cannot see, such as a service that the tests use, changes too.
KEPT_SECONDS = 7 * 86_400


class Cache:
    """One file for each commit, commands and environment."""

    def __init__(self, case: Case) -> None:
        self.directory, setup = case.cache, case.setup
        self.key = [case.repo, case.terms["checks"], setup.prepare, clean_copy.fingerprint(case.repo, setup)]
        # An update of the hub may change how tests are named.
        self.key.append(str(files.signature(clean_copy.__file__)))

    def read(self, commit: str) -> Round | None:
        with contextlib.suppress(OSError, files.Unreadable, msgspec.MsgspecError):
            if time.time() - os.path.getmtime(self._path(commit)) < KEPT_SECONDS:
                return msgspec.msgpack.decode(files.read_bytes(self._path(commit), limit=10**9), type=Round)
        return None

    def write(self, commit: str, found: Round) -> None:
        """Keep a round, unless it found nothing out."""
        if any(run.unknown_cause for run in found.runs):
            return
        # A name that is not UTF-8 cannot be stored, and such a suite is run each time.
        with contextlib.suppress(OSError, UnicodeError):
            kept = Round(list(map(_masked, found.runs)), found.flaky)
            files.write_atomic(self._path(commit), msgspec.msgpack.encode(kept))
            paths = [f"{self.directory}/{name}" for name in files.list_names(self.directory)]
            for path in sorted(paths, key=os.path.getmtime)[: -2 * MOST_KEPT]:
                files.remove(path)

    def lock(self, commit: str, wait: bool = True) -> files.Lock:
        """Held while the checks run at the commit, so that a second order waits for the results."""
        return files.Lock(f"{self._path(commit)}.lock", wait)

    def is_being_filled(self, commit: str) -> bool:
        with contextlib.suppress(BlockingIOError), self.lock(commit, wait=False):
            return False
        return True

    def _path(self, commit: str) -> str:
        return f"{self.directory}/{sha256(json.dumps([commit, self.key]).encode()).hexdigest()[:32]}"


class Baseline:
    """The base's results, from the cache where it has them. What a verdict rests on is `confirm`ed first."""

    def __init__(self, checker: Checker, cache: Cache, base: str) -> None:
        self.checker, self.cache, self.tree = checker, cache, Tree("the base", base)
        self.is_fresh = False

    @cached_property
    def round(self) -> Round:
        """Raises UnknownError if the base cannot be prepared."""
        with self.cache.lock(self.tree.commit):
            return self.cache.read(self.tree.commit) or self._run()

    def confirm(self, tests: Collection[Test]) -> None:
        """Run these tests again, and everything if the cache is wrong about one of them."""
        known = sorted(self.round.results.keys() & tests)
        if known and not self.is_fresh:
            now = self.checker.run(self.tree, only=known)
            if any(now.outcome(test) != self.round.outcome(test) for test in known):
                self.refresh()

    def refresh(self) -> None:
        if not self.is_fresh:
            self.round = self._run()

    def _run(self) -> Round:
        first = self.checker.run(self.tree)
        found = self.checker.retry(self.tree, first, first.tests(*BAD))
        self.cache.write(self.tree.commit, found)
        self.is_fresh = True
        return found


def gist(result: Result) -> str:
    """Why a test failed, as the cache keeps it."""
    return one_line(result.message, 200) if result.message else ""


def _masked(run: Run) -> Run:
    results = {test: result._replace(message=gist(result)) for test, result in run.results.items()}
    return dataclasses.replace(run, tail=run.last_line, results=results, missed={})
