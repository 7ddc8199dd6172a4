"""From label to merge, on a real Gitea with real clients, through bad patches and kills."""

import contextlib
import os
import sys
from collections.abc import Iterator

from .. import hubs, tables, timing
from ..bench import Bench


def suite(bench: Bench) -> Iterator[str]:
    # The forge, the clients and the scripted model are those of the tests.
    sys.path.append(str(hubs.PROJECT / "tests"))
    from support.clients import Claude, Codex
    from support.hubs import APP, Hub
    from support.model import ScriptedModel

    from .night import Night, Plan

    scratch, clients = bench.scratch / "soak", []
    for name in ("path", "tmp"):
        (scratch / name).mkdir(parents=True)
    hub = Hub(scratch / "hub")
    timing.run(*hubs.create(hub.root), "--folders", APP)
    hub.configure(brain__meaning="off")
    with contextlib.ExitStack() as stack:
        stack.callback(os.environ.update, dict(os.environ))
        os.environ.update(PATH=f"{scratch / 'path'}:{os.environ['PATH']}", TMPDIR=str(scratch / "tmp"))
        for host in (Claude, Codex):
            (scratch / "path" / host.name).symlink_to(host.install())
            stack.callback((model := stack.enter_context(ScriptedModel())).shutdown)
            clients.append(client := host(model, bench.scratch / "home"))
            os.environ.update({name: str(value) for name, value in client.configure().items()})
        outcome = Night(Plan(seed=bench.options.seed), hub, clients, scratch).run()
    bench.failures += any(outcome.breaches.values())
    yield from tables.header("What", "Count", "Target")
    for name, count in outcome.figures.items():
        yield tables.line([name, f"{count:,}", ""])
    for name, count in outcome.breaches.items():
        yield tables.line([name, f"{count} **(missed)**" if count else "0", "0"])
