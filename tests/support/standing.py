"""The owner's standing word, written where no test touches this machine's /etc."""

import shlex
import shutil
import time

import pytest

from hub_checks.base.records.teams import Pane
from hub_checks.features.guard import grant, standing
from hub_checks.flows.teams import closing, panes

from .shell import run, script

MOUNTS = 'mount -t overlay overlay -o "lowerdir=$1/top:/etc" /etc && mount --bind "$1/kept" /etc/agent-hub'


class PrivateEtc:
    """Runs programs that see the machine's /etc, with a folder of the test's as /etc/agent-hub.

    What they start, such as a team, sees the same.
    """

    def __init__(self, directory):
        for name in ("top/agent-hub", "kept"):
            (directory / name).mkdir(mode=0o755, parents=True)
        self.words = ["unshare", "-rm", "sh", "-c", f'{MOUNTS} && shift && exec "$@"', "sh", str(directory)]
        if not shutil.which("unshare") or self.run("test", "-O", "/", code=None).returncode:
            pytest.skip("this needs root, and mount namespaces")

    def run(self, *argv, **options):
        return run(*self.words, *argv, **options)

    def give_word(self, hub, triggers, **terms):
        """Run the sudo line that `standing on` would print. `hub` is the runtime's own `Hub`."""
        self.run(*shlex.split(standing.sudo_line(hub, standing.draft(hub, triggers, **terms)))[1:])


def give_word_in_process(hub, triggers, directory, monkeypatch, **terms):
    """The same for code that is called in the test's process, which takes `directory` for root's."""
    monkeypatch.setattr(grant, "DIRECTORY", str(directory))
    monkeypatch.setattr(grant, "only_root_can_write", lambda file: file.startswith(str(directory)))
    run(*shlex.split(standing.sudo_line(hub, standing.draft(hub, triggers, **terms)))[1:])


class Killed(BaseException):
    pass


def die(*_, **__):
    raise Killed


def stand_in_for_panes(monkeypatch, on_path):
    """Have teams open no tmux pane. Returns those that would be open, by their ids."""
    found = {}

    def open_pane(hub, team, title, *words):
        found[name := f"%{time.monotonic_ns()}"] = (team.id, title)
        return Pane(name, 0)

    script(on_path / "claude", "")
    monkeypatch.setattr(panes, "open_pane", open_pane)
    monkeypatch.setattr(panes, "listing", lambda team: {(name, 0): True for name in found})
    monkeypatch.setattr(closing, "close", lambda hub, team, closed, _: [found.pop(p.id, 0) for p in closed])
    return found
