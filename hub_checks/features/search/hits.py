"""What a search returns, and how it is shown."""

from __future__ import annotations

from hub_checks.base.schema import NotRequired, TypedDict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .explaining import TermHit


class Hit(TypedDict):
    path: str
    line: int
    heading: str
    snippet: str
    # With --explain: each signal's score, and under "terms" the terms that the passage has.
    why: NotRequired[dict[str, float | list[TermHit]]]


def as_text(hit: Hit) -> str:
    lines = [f"{hit['path']}:{hit['line']}  {hit['heading']}".rstrip(), *hit["snippet"].splitlines()]
    if why := hit.get("why"):
        lines.append("why: " + ", ".join(f"{name} {score}" for name, score in why.items() if name != "terms"))
        terms = why["terms"]
        for term in terms if isinstance(terms, list) else []:
            lines.append(
                f"  {term['term']}: {term['times']}x in {term['in']}; {term['passages']} sections have it"
            )
    return "\n  ".join(lines)
