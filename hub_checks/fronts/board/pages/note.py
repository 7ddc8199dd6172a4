"""One note, as HTML that holds nothing of its own making."""

import os
import posixpath
from urllib.parse import unquote, urlencode

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from hub_checks.base.errors import HubError
from hub_checks.features.search import sources
from hub_checks.model.notes import folders, markdown
from hub_checks.model.notes.masking import read_note

from ..visit import Visit

OUTSIDE = ("https://", "http://", "mailto:")


def values(visit: Visit) -> dict[str, object]:
    path = visit.field("path")
    if not (is_note(visit, path) and path in sources.list_sources(visit.hub)):
        raise HubError("There is no such note in this hub.")
    real = _real(visit, path)
    text = read_note(visit.viewer, real)
    fields, body = markdown.split_front_matter(text)
    line = visit.number("line") - (text.count("\n") - body.count("\n"))
    return {"path": path, "fields": fields, "body": render(body, path, line)}


def render(text: str, path: str, line: int) -> Markup:
    """Render it, with HTML as text and pictures as links. The heading above `line` has the id `hit`."""
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
    tokens = parser.parse(text)
    above = [token for token in tokens if token.type == "heading_open" and token.map and token.map[0] < line]
    if above:
        above[-1].attrSet("id", "hit")
    for token in tokens:
        token.attrs.pop("style", None)
        for link in (child for child in token.children or [] if child.type == "link_open"):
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


def is_note(visit: Visit, path: str) -> bool:
    """Whether the board may show a file. Search may cover others, and a link may lead out or into .git."""
    real = _real(visit, path)
    is_inside = not any(part.startswith(".") for part in real.split("/"))
    return is_inside and real.lower().endswith(sources.SUFFIXES) and visit.viewer.sees(folders.owning(real))
