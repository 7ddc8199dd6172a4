"""Posted reviews that wait for the owner. One holds only for the head that was read."""

from hub_checks.adapters.forges.values import PullRequest, Ref, ReviewState
from hub_checks.adapters.notify import notifier
from hub_checks.base import config
from hub_checks.base.hub import Hub
from hub_checks.base.records.reviews import RELOOKED, VERDICTS, Advice, Verdict
from hub_checks.model import alerts

from . import audit_log, parking


def record(hub: Hub, ref: Ref, verdict: Verdict) -> str:
    """Keep a verdict and tell the owner, once. Returns the words."""
    name = str(ref)
    with VERDICTS.at(hub).edit() as rows:
        is_new = name not in rows or rows[name].url != verdict.url
        if is_new:
            rows[name] = verdict
        _announce(hub, rows)
    text = _text(name, verdict)
    if is_new:
        audit_log.add(hub, f"{text} {verdict.url}")
        notifier.notify(hub, f"{config.require(hub).name}: a review is posted", f"{text} {verdict.url}")
    return text


def refresh(hub: Hub, me: str, pulls: dict[str, PullRequest | None]) -> None:
    """Bring the verdicts up to date with pull requests that were just read. None is one that is gone."""
    relooked, parked = RELOOKED.at(hub).read_or_empty(), parking.parked(hub)
    with VERDICTS.at(hub).edit() as rows:
        for name in rows.keys() & pulls.keys():
            pull = pulls[name]
            last = pull.last_reviews().get(me) if pull else None
            if not pull or not pull.is_open or (last and last.state != ReviewState.COMMENTED):
                del rows[name]
                continue
            if name in relooked and relooked[name].head == pull.head:
                rows[name].head = pull.head
            elif last and last.head == pull.head != rows[name].head:
                rows[name] = Verdict(pull.head, last.url, Advice.NEEDS_READ, "reviewed elsewhere")
            rows[name].is_current = rows[name].head == pull.head and name not in parked
        _announce(hub, rows)


def _announce(hub: Hub, rows: dict[str, Verdict]) -> None:
    notices = [
        alerts.new_alert("review-posted", name, f"{_text(name, rows[name])} {rows[name].url}", is_notice=True)
        for name in sorted(rows, key=lambda name: rows[name].verdict != Advice.APPROVABLE)
        if rows[name].is_current
    ]
    alerts.replace(hub, "github-reviews", notices)


def _text(name: str, row: Verdict) -> str:
    advice = f"{row.verdict} ({row.why})" if row.why else row.verdict
    return f"Reviewed {name} at {row.head[:9]}: {advice if row.is_current else 'it has changed since'}."
