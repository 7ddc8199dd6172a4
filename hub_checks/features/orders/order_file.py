"""An order's Markdown file, which tells people and agents what the ledger holds."""

import re
from hashlib import sha256

from hub_checks.base import files
from hub_checks.base.hub import Hub

from .events import CHANGE, REFACTOR, Terms
from .listing import marked
from .order import Order

PROOF = {
    CHANGE: "A test or check must fail at the base and pass at the commit.",
    REFACTOR: "This is a refactor: code must change, and the old tests must pass unchanged.",
}
# What only the file holds.
PROSE = re.compile(
    r"(?:.*?\n## Why\n(?P<why>.*)|.*)\n## Done when\n.*?\n(`{3,})sh\n.*?\n\2\n"
    r"(?:\n## Bounds\n(?P<bounds>.*))?",
    re.DOTALL,
)


def read(hub: Hub, order: Order) -> str:
    """Its text, or nothing when it is lost."""
    try:
        return files.read_text(hub.path(order.file))
    except (FileNotFoundError, files.Unreadable):
        return ""


def fingerprint(text: str) -> str:
    return sha256("".join(text.split()).encode()).hexdigest()[:12]


def render(order: Order, terms: Terms, why: str, bounds: str) -> str:
    facts = {
        "Order": f"{order.id}; `bin/hub order show {order.id}` has its state",
        "Repo": f"{order.repo}, to land on {order.branch}",
        "Base": order.base,
        "Allowed paths": ", ".join(f"`{path}`" for path in terms["paths"]),
        "Tests that may change": ", ".join(f"`{test}`" for test in terms["changes"]),
        "After": ", ".join(terms["after"]),
    }
    title = marked(terms["title"], order.is_outside(terms["title"]))
    parts = [f"# {title}", "\n".join(f"- {name}: {value}" for name, value in facts.items() if value)]
    if why:
        parts.append(f"## Why\n\n{why}")
    parts.append(f"## Done when\n\n{done_when(terms)}")
    if bounds:
        parts.append(f"## Bounds\n\n{bounds}")
    return "\n\n".join(parts) + "\n"


def done_when(terms: Terms) -> str:
    commands = "\n".join(terms["checks"])
    if terms["prepare"]:
        commands = f"{terms['prepare']}  # to prepare\n{commands}"
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", commands))])
    rule = "pass, with no test removed, skipped or weakened" if terms["has_tests"] else "succeed"
    sentences = [
        f"In a clean copy of the commit, these {rule}.",
        PROOF.get(terms["proof"], ""),
        "Editing them here changes nothing.",
    ]
    return f"{' '.join(filter(None, sentences))}\n\n{fence}sh\n{commands}\n{fence}"


def rewrite(hub: Hub, order: Order, terms: Terms) -> str:
    """Put new terms in the file, and return its fingerprint. One that was edited by hand is left alone."""
    text = read(hub, order)
    if fingerprint(text) != order.fingerprint or not (prose := PROSE.match(text)):
        return order.fingerprint
    text = render(order, terms, (prose["why"] or "").strip(), (prose["bounds"] or "").strip())
    files.write_atomic(hub.path(order.file), text, durable=True)
    return fingerprint(text)
