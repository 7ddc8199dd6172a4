"""What a search returns, and how it is shown."""

from __future__ import annotations

from hub_checks.base.schema import NotRequired, TypedDict
from hub_checks.model.index import snippets
from hub_checks.model.index.query import Query
from hub_checks.model.index.terms import Vocabulary

from . import kinds
from .candidates import Candidate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .explaining import TermHit


class Hit(TypedDict):
    path: str
    line: int
    heading: str
    snippet: str
    # On a statement that no longer holds: the `path:line` of a later one, or "" if a memory was just retired.
    later: NotRequired[str]
    # How many other entries say the same but for their numbers.
    alike: NotRequired[int]
    # With --explain: each signal's score, and under "terms" the terms that the passage has.
    why: NotRequired[dict[str, float | list[TermHit]]]


def of(
    query: Query, shown: list[Candidate], updates: dict[int, Candidate], vocabulary: Vocabulary
) -> list[Hit]:
    """The hits for these passages. One that updates another is among them, and above it."""
    found = {passage.id: _hit(query, passage, vocabulary) for passage in shown}
    for passage in shown:
        if update := updates.get(passage.id):
            found[passage.id]["later"] = "{path}:{line}".format_map(found[update.id])
        elif passage.kind == kinds.RETIRED:
            found[passage.id]["later"] = ""
        if passage.alike:
            found[passage.id]["alike"] = passage.alike
    return list(found.values())


def remark(hit: Hit) -> str:
    """What a reader should know before relying on a hit."""
    if "later" in hit:
        return f"earlier statement; see {hit['later']}" if hit["later"] else "earlier statement; retired"
    return f"and {hit['alike']} more like it" if "alike" in hit else ""


def _hit(query: Query, passage: Candidate, vocabulary: Vocabulary) -> Hit:
    offset, snippet = snippets.best_lines(query, passage.prose, vocabulary)
    start = passage.line + passage.text.count("\n") - passage.prose.count("\n")
    if offset is None and passage.prose != passage.text:
        in_front_matter = snippets.best_lines(query, passage.text, vocabulary)
        if in_front_matter[0] is not None:
            (offset, snippet), start = in_front_matter, passage.line
    is_first = passage.line - passage.section_line <= 3
    line = passage.section_line if offset is None and is_first else start + (offset or 0)
    return {"path": passage.path, "line": line, "heading": passage.heading, "snippet": snippet}


def as_text(hit: Hit) -> str:
    lines = [f"{hit['path']}:{hit['line']}  {hit['heading']}".rstrip(), *hit["snippet"].splitlines()]
    if said := remark(hit):
        lines.insert(1, f"({said})")
    if why := hit.get("why"):
        lines.append("why: " + ", ".join(f"{name} {score}" for name, score in why.items() if name != "terms"))
        terms = why["terms"]
        for term in terms if isinstance(terms, list) else []:
            lines.append(
                f"  {term['term']}: {term['times']}x in {term['in']}; {term['passages']} sections have it"
            )
    return "\n  ".join(lines)
