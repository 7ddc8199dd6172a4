"""An order in words and as data, for the command line and the tool server alike."""

from typing import Any

from hub_checks.base.clock import minute_of
from hub_checks.base.hub import Hub
from hub_checks.model.chain import Record
from hub_checks.scanner.display import safe

from . import order_file
from .events import PASS, UNKNOWN, Event, Verdict, is_verdict
from .order import Order

SHOWN_RECORDS = 20
NEXT = {
    "open": "Fix it, then give a new receipt.",
    "submitted": "Next: bin/hub order verify {id}",
    "verified": "Next: bin/hub order land {id}",
}


def data(order: Order) -> dict[str, Any]:
    names = (
        "id",
        "state",
        "folder",
        "title",
        "file",
        "repo",
        "base",
        "branch",
        "checks",
        "paths",
        "after",
        "holder",
    )
    verdict = (
        {**order.verdict, "result": order.result(), "findings": order.open_findings()}
        if order.verdict
        else None
    )
    return {
        **{name: getattr(order, name) for name in names},
        "receipt": order.receipt or None,
        "verdict": verdict,
    }


def brief(order: Order) -> str:
    has_next = order.state in NEXT and order.receipt
    return f"{order.id} is {order.state}." + (f" {NEXT[order.state].format(id=order.id)}" if has_next else "")


def result_of_last_run(order: Order) -> str:
    """Unknown when that run found nothing out, even if an earlier verdict still stands."""
    return UNKNOWN if _last_run(order)["checks"] == UNKNOWN else order.result()


def verdict(hub: Hub, order: Order) -> str:
    last, result = _last_run(order), result_of_last_run(order)
    counts = ", ".join(f"{last.get(key)} {key}" for key in ("passed", "failed", "skipped") if key in last)
    words = {PASS: "Verified", UNKNOWN: "Unknown"}.get(result, "Not verified")
    title = f"{words}: {order.id} at {last['commit'][:9]}"
    lines = [f"{title} ({counts})" if counts else title, last["detail"]]
    lines += [
        f"- {each['id']}: {each['text']}" + (" (waived)" if each["id"] in order.waived else "")
        for each in last["findings"]
    ]
    if result != PASS:
        from .verifying import log_path

        lines.append(f"The output is in {log_path(hub, order)}")
    if result != PASS and order.open_findings():
        lines.append(f"To ask the owner to waive one: bin/hub order waive {order.id} FINDING --why TEXT")
    return "\n".join(filter(None, lines))


def whole(hub: Hub, order: Order) -> str:
    text = order_file.read(hub, order)
    parts = [text.strip() or f"# {order.title}"]
    if order_file.fingerprint(text) != order.fingerprint:
        parts.append("Its file was edited or lost. The checks as issued:\n" + "\n".join(order.checks))
    parts.append("## History\n\n" + "\n".join(map(record_line, order.history[-SHOWN_RECORDS:])))
    parts += [verdict(hub, order)] if order.verdict else []
    return safe("\n\n".join([*parts, brief(order)]))


def record_line(event: Event | Record, more: tuple[str, ...] = ()) -> str:
    record: Record = dict(event)
    keys = (
        *more,
        "state",
        "status",
        "checks",
        "commit",
        "passed",
        "failed",
        "skipped",
        "uncertain",
        "finding",
        "why",
        "url",
        "note",
    )
    shown = {
        key: record[key]
        for key in keys
        if record.get(key) not in (None, "") and not isinstance(record[key], list)
    }
    details = ", ".join(
        f"{key} {str(value)[:9] if key == 'commit' else value}" for key, value in shown.items()
    )
    when = minute_of(record["at"] / 1000)
    line = f"- {when} {record['kind']} by {record.get('by')}"
    if details:
        line += f": {details}"
    return " ".join(line.split())


def _last_run(order: Order) -> Verdict:
    return next(event for event in reversed(order.history) if is_verdict(event))
