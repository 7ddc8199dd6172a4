"""Finding a note, and showing it as HTML that holds nothing of its own making."""

import os
import posixpath
import threading
from typing import Any
from urllib.parse import unquote, urlencode

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from hub_checks.base.errors import HubError
from hub_checks.features.search import sources
from hub_checks.features.search.scope import Scope
from hub_checks.features.search.search import Searcher, Warm
from hub_checks.model.notes import folders, markdown
from hub_checks.model.notes.masking import read_note

from .visit import Visit

HITS = 20
OUTSIDE = ("https://", "http://", "mailto:")
_warm, _turn = Warm(), threading.Lock()


def search(visit: Visit) -> dict[str, Any]:
    searcher = Searcher(visit.hub, Scope(visit.viewer), by_keyword=False, warm=_warm)
    with _turn:
        hits = searcher.search(query, HITS) if (query := visit.field("q").strip()) else []
    return {"hits": [hit for hit in hits if _is_note(visit, hit["path"])], "caveat": searcher.caveat}


def note(visit: Visit) -> dict[str, Any]:
    path = visit.field("path")
    if not (_is_note(visit, path) and path in sources.list_sources(visit.hub)):
        raise HubError("There is no such note in this hub.")
    real = _real(visit, path)
    text = read_note(visit.viewer, real)
    fields, body = markdown.split_front_matter(text)
    line = visit.number("line") - (text.count("\n") - body.count("\n"))
    return {"path": path, "fields": fields, "body": render(body, path, line)}


def render(text: str, path: str, line: int) -> Markup:
    """The heading above `line` gets the id `hit`. HTML stays text, and a picture becomes a link."""
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
    tokens = parser.parse(text)
    above = [each for each in tokens if each.type == "heading_open" and each.map and each.map[0] < line]
    if above:
        above[-1].attrSet("id", "hit")
    for token in tokens:
        token.attrs.pop("style", None)
        for link in (each for each in token.children or [] if each.type == "link_open"):
            _point(link, path)
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _point(link: Token, path: str) -> None:
    target = str(link.attrs["href"])
    if target.lower().startswith(OUTSIDE):
        link.attrs |= {"rel": "noreferrer noopener", "target": "_blank"}
    else:
        name = unquote(target.partition("#")[0]) or posixpath.basename(path)
        place = posixpath.normpath(posixpath.join(posixpath.dirname(path), name)).lstrip("/")
        link.attrs["href"] = f"note?{urlencode({'path': place})}"


def _real(visit: Visit, path: str) -> str:
    return os.path.relpath(os.path.realpath(visit.hub.path(path)), visit.hub.root)


def _is_note(visit: Visit, path: str) -> bool:
    """Search may cover files outside the hub, and a link may lead out of it or into .git."""
    real = _real(visit, path)
    is_inside = not any(part.startswith(".") for part in real.split("/"))
    return is_inside and real.lower().endswith(sources.SUFFIXES) and visit.viewer.sees(folders.owning(real))
