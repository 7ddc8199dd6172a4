"""What no hook waits for: saving what a checkpoint had no time for, and dropping what is too old or much."""

import contextlib
import os
import time

from hub_checks.base import config, files
from hub_checks.base.clock import DAY
from hub_checks.base.errors import HubError, explain
from hub_checks.base.hub import Hub
from hub_checks.scanner.cached import masked_all

from . import checkpoints, places, recording, repo_state, store
from .store import Store
from .versions import NOT_YET

LONGEST_SECONDS = 600
# Hooks wait for the store, so it is given up often.
SLICE_SECONDS, FOLDERS_A_SLICE, BREATH_SECONDS = 0.5, 100, 0.12
# Pruning goes this far under the cap, to leave room.
SHARE_AFTER_PRUNING = 0.7


def catch_up(hub: Hub, top: str) -> None:
    """Save the rest of a tree, unless another process is at it."""
    with contextlib.suppress(BlockingIOError), hub.lock(f"undo-{places.short_name(top)}", wait=False):
        prune(hub, keep=top)
        deadline, pause = time.monotonic() + LONGEST_SECONDS, recording.pause_mark(hub, top)
        if os.path.exists(pause):
            with Store(hub, top) as opened:
                checkpoints.catch_up(opened, deadline, reads_until=time.monotonic() + SLICE_SECONDS)
            files.remove(pause)
        _save_files(hub, top, deadline)
        with Store(hub, top) as opened:
            _save_objects(opened, deadline)


def _save_files(hub: Hub, top: str, deadline: float) -> None:
    query = f"SELECT DISTINCT folder FROM entries WHERE version LIKE '% {NOT_YET}%' LIMIT {FOLDERS_A_SLICE}"
    while time.monotonic() < deadline:
        with Store(hub, top) as opened:
            folders = [folder for (folder,) in opened.db.execute(query)]
            reads_until = time.monotonic() + SLICE_SECONDS
            scan = checkpoints.catch_up(opened, deadline, folders, reads_until=reads_until)
        if not folders or not scan.has_read:
            return
        time.sleep(BREATH_SECONDS)


def _save_objects(opened: Store, deadline: float) -> None:
    if not opened.fact("repo trouble"):
        return
    try:
        repo_state.save_objects(opened, deadline)
        opened.set_fact("repo trouble", "")
    except HubError as error:
        opened.set_fact("repo trouble", explain(error))


def prune(hub: Hub, keep: str = "") -> None:
    """Drop the checkpoints that are too old, and then the oldest until all fit. `keep` is a tree in use."""
    if config.load(hub).values is None:
        return  # The owner may have asked for more than the defaults.
    cutoff = time.time() - places.days_kept(hub) * DAY
    kept = places.store_of(hub, keep) if keep else ""
    for folder in (places.inside(hub), places.inside(hub, "running")):
        for path in (f"{folder}/{name}" for name in files.list_names(folder)):
            if os.path.isfile(path) and os.path.getmtime(path) < cutoff and path != kept:
                files.remove(path)
    with contextlib.suppress(*recording.TROUBLE):  # It is done again at the next session's end.
        _make_room(hub, cutoff, kept)


def _make_room(hub: Hub, cutoff: float, kept: str) -> None:
    oldest = {top: _drop(hub, top, cutoff) for top in store.tops(hub)}
    while store.used_bytes(hub) > store.most_bytes(hub) * SHARE_AFTER_PRUNING and oldest:
        top = min(oldest, key=lambda top: oldest[top][0])
        if middle := oldest[top][1]:
            oldest[top] = _drop(hub, top, middle)
            continue
        del oldest[top]
        if places.store_of(hub, top) != kept and oldest:
            files.remove(places.store_of(hub, top))


def _drop(hub: Hub, top: str, until: float) -> tuple[float, float]:
    """Drop a tree's checkpoints up to a time. Returns the time of the oldest left, and of the middle one.

    With none left, they are when the tree was last used, and 0.
    """
    last_used = os.path.getmtime(places.store_of(hub, top))
    with Store(hub, top) as opened:
        run = opened.db.execute
        if run("DELETE FROM checkpoints WHERE time <= ?", (until,)).rowcount:
            run("DELETE FROM changes WHERE checkpoint NOT IN (SELECT number FROM checkpoints)")
            used = """SELECT version FROM entries UNION SELECT value FROM facts WHERE name = 'under way'
                UNION SELECT before FROM changes UNION SELECT after FROM changes"""
            run(f"DELETE FROM contents WHERE hash NOT IN (SELECT substr(version, -40) FROM ({used}))")
            last_whole = "SELECT max(id) FROM packs WHERE is_whole AND time <= ?"
            run(f"DELETE FROM packs WHERE id < ({last_whole})", (until,))
        _mask_commands(opened)
        times = [when for (when,) in run("SELECT time FROM checkpoints ORDER BY time")]
    return (times[0], times[(len(times) - 1) // 2]) if times else (last_used, 0)


def _mask_commands(opened: Store) -> None:
    """Mask those that have come since the last time. Their hooks had no time for the scanner."""
    if new := checkpoints.select(opened, "time > ?", opened.fact("masked until") or 0):
        shown = masked_all(opened.hub, [checkpoint.what for checkpoint in new])
        numbers = [checkpoint.number for checkpoint in new]
        opened.db.executemany(
            "UPDATE checkpoints SET what = ? WHERE number = ?", zip(shown, numbers, strict=True)
        )
        opened.set_fact("masked until", new[0].time)
