"""The kills: each is SIGKILL, for a process of the night's own and all below it, at a moment that hurts."""

import contextlib
import itertools
import random
import threading

import psutil

AFTER_PUSH, AFTER_PULL, AFTER_COMMENT = (
    f"the sender, before it hears of its {what}" for what in ("push", "pull request", "comment")
)
STARTING, PASS = "a pass, as it starts a team", "a pass, at any request"
WORKER, LEAD, REVIEWER = "a worker", "an orchestrator", "a reviewer"
WATCHER, TMUX, FORGE = "a team's watcher", "a team's tmux server", "Gitea"
KINDS = (AFTER_PULL, WORKER, AFTER_COMMENT, STARTING, AFTER_PUSH, LEAD, TMUX, REVIEWER, PASS, WATCHER, FORGE)


class Kills:
    def __init__(self, kinds: tuple[str, ...], count: int, seed: int) -> None:
        self.planned = list(itertools.islice(itertools.cycle(kinds), count))
        self.random, self.count = random.Random(seed), count
        self.made: list[str] = []
        self._due: list[str] = []
        self._lock = threading.Lock()

    def advance(self, share: float) -> None:
        """Let that share of all the kills fall due."""
        with self._lock:
            while self.planned and self.count - len(self.planned) < share * self.count:
                self._due.append(self.planned.pop(0))

    def is_due(self, kind: str) -> bool:
        return kind in self._due

    def take(self, kind: str, chance: float = 1) -> bool:
        """Whether to make such a kill now."""
        with self._lock:
            if kind not in self._due or self.random.random() >= chance:
                return False
            self._due.remove(kind)
            return True

    def note(self, kind: str, has_hit: bool) -> None:
        """One that found its process gone is due again."""
        with self._lock:
            (self.made if has_hit else self._due).append(kind)


def kill_tree(pid: int) -> bool:
    """Returns whether there was such a process."""
    try:
        top = psutil.Process(pid)
        if top.status() == psutil.STATUS_ZOMBIE:
            return False
        doomed = [top, *top.children(recursive=True)]
    except psutil.NoSuchProcess:
        return False
    for process in doomed:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    return True
