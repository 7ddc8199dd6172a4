"""A document's Markdown as one HTML page, which runs nothing and fetches nothing."""

import os
from collections.abc import Sequence
from html import escape

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from hub_checks.base import files
from hub_checks.base.hub import Hub

from . import charts

# An update never writes it, so it cannot clash with what the owner has made of it.
OWN_STYLE = "templates/report.css"
STYLE = os.path.join(os.path.dirname(__file__), "page.css")
OUTSIDE = ("https://", "http://", "mailto:")
PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<main>
{body}</main>
</body>
</html>
"""


class _Renderer(RendererHTML):
    def fence(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        drawn = tokens[idx].info == charts.FENCE and charts.draw_bars(tokens[idx].content)
        return drawn or super().fence(tokens, idx, options, env)

    def code_inline(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return charts.draw_strip(tokens[idx].content) or super().code_inline(tokens, idx, options, env)


def render(hub: Hub, markdown: str) -> str:
    parser = (
        MarkdownIt("commonmark", {"html": False}, renderer_cls=_Renderer).enable("table").disable("image")
    )
    tokens = parser.parse(markdown)
    for at, token in enumerate(tokens):
        if token.type == "table_open":
            token.attrSet("class", _kind_of_table(tokens[at:]))
        for link in (child for child in token.children or [] if child.type == "link_open"):
            # The client has no hub to follow any other link into.
            if not str(link.attrs["href"]).lower().startswith(OUTSIDE):
                link.attrs = {}
    heading = next((token.children or [] for token in tokens if token.type == "inline"), [])
    style = "".join(files.read_text(path) for path in (STYLE, hub.path(OWN_STYLE)) if os.path.exists(path))
    return PAGE.format(
        title=escape("".join(part.content for part in heading)),
        style=style.replace("</", r"<\/"),
        body=parser.renderer.render(tokens, parser.options, {}),
    )


def _kind_of_table(tokens: list[Token]) -> str:
    """One row of numbers is shown as figures, and a table with strips keeps room for them."""
    inside = tokens[: next(at for at, token in enumerate(tokens) if token.type == "table_close")]
    cells = [inside[at + 1].content for at, token in enumerate(inside) if token.type == "td_open"]
    if sum(token.type == "tr_open" for token in inside) == 2 and all(cell[:1].isdigit() for cell in cells):
        return "figures"
    return "uptime" if cells and charts.draw_strip(cells[-1].strip("`")) else "plain"
