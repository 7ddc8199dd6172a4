"""Posted reviews that wait for the owner. One holds only for the head that was read."""

from typing import Any

from hub_checks.adapters.notify import notifier
from hub_checks.base import config
from hub_checks.base.hub import Hub
from hub_checks.model import alerts

from . import marks
from .names import Ref
from .pulls import COMMENTED, Pull

APPROVABLE, NEEDS_READ = "approvable", "needs your read"


def record(hub: Hub, ref: Ref, head: str, url: str, verdict: str, why: str, is_current: bool) -> str:
    """Tells the owner once, and returns the words."""
    row = {"head": head, "url": url, "verdict": verdict, "why": why, "is_current": is_current}
    with marks.editing(hub, marks.VERDICTS) as rows:
        is_new = rows.get(str(ref), {}).get("url") != url
        if is_new:
            rows[str(ref)] = row
        _announce(hub, rows)
    text = _text(str(ref), row)
    if is_new:
        marks.log(hub, f"{text} {url}")
        notifier.notify(hub, f"{config.require(hub).name}: a review is posted", f"{text} {url}")
    return text


def refresh(hub: Hub, me: str, pulls: dict[str, Pull | None]) -> None:
    """`pulls` were just read; None is one that is gone."""
    relooked, parked = marks.read(hub, marks.RELOOKED), marks.read(hub, marks.PARKED)
    with marks.editing(hub, marks.VERDICTS) as rows:
        for name in rows.keys() & pulls.keys():
            pull, row = pulls[name], rows[name]
            last = pull.last_reviews().get(me) if pull else None
            if not pull or pull.state != "OPEN" or (last and last.state != COMMENTED):
                del rows[name]
                continue
            if relooked.get(name, {}).get("head") == pull.head:
                row["head"] = pull.head
            elif last and last.head == pull.head != row["head"]:
                row |= {
                    "head": pull.head,
                    "url": last.url,
                    "verdict": NEEDS_READ,
                    "why": "reviewed elsewhere",
                }
            row["is_current"] = row["head"] == pull.head and name not in parked
        _announce(hub, rows)


def _announce(hub: Hub, rows: dict[str, dict[str, Any]]) -> None:
    ordered = sorted(rows.items(), key=lambda each: each[1]["verdict"] != APPROVABLE)
    texts = [f"{_text(name, row)} {row['url']}" for name, row in ordered if row["is_current"]]
    alerts.replace(hub, "github-reviews", [alerts.Alert(text, is_notice=True) for text in texts])


def _text(name: str, row: dict[str, Any]) -> str:
    verdict = row["verdict"] + (f" ({row['why']})" if row["why"] else "")
    return (
        f"Reviewed {name} at {row['head'][:9]}: {verdict if row['is_current'] else 'it has changed since'}."
    )
