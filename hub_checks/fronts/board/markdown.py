"""Markdown as HTML that holds nothing of the text's own making. Give it text that is masked."""

import posixpath
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from urllib.parse import unquote, urlencode

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup, escape
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

from hub_checks.model.notes import folders
from hub_checks.model.notes.markdown import callout

from .note_files import PICTURES

OUTSIDE = ("https://", "http://", "mailto:")
MARKED = re.compile(r"==(?=\S)([^=\n]{1,500})(?<=\S)==")
MOST_HIGHLIGHTED = 50_000


class _Renderer(RendererHTML):
    """`env` has the note's `path`, from which its links start."""

    def text(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return MARKED.sub(r"<mark>\1</mark>", super().text(tokens, idx, options, env))

    def link_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return _opening(str(tokens[idx].attrs["href"]), env["path"])

    def image(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        """One from elsewhere becomes a link, since loading it would tell its server of the reader."""
        source = str(tokens[idx].attrs["src"])
        words = escape(self.renderInlineAsText(tokens[idx].children, options, env))
        if ":" in source or source.startswith("//") or not _is_picture(source):
            return f"{_opening(source, env['path'])}{words or 'A picture'}</a>"
        return f'<img src="{escape(_address(source, env["path"]))}" alt="{words}">'

    def fence(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        language, code = tokens[idx].info.strip().partition(" ")[0].lower(), tokens[idx].content
        if language != "mermaid" or not env.get("is_note"):
            return highlighted(code, language)
        name = f"diagram-{idx}-{zlib.crc32(code.encode(errors='replace')):x}"
        return f'<figure id="{name}" class="diagram" data-own>{highlighted(code, "")}</figure>'

    def code_block(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return highlighted(tokens[idx].content, "")

    def list_item_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        if (is_done := tokens[idx].meta.get("checked")) is None:
            return self.renderToken(tokens, idx, options, env)
        state = 'checked aria-label="Done"' if is_done else 'aria-label="Not done"'
        return f'<li class="task"><input type="checkbox" disabled {state}>'


def _parser(keeps_lines: bool) -> MarkdownIt:
    options = {"html": False, "tasklists": True, "breaks": keeps_lines}
    parser = MarkdownIt("commonmark", options, renderer_cls=_Renderer).enable(["table", "strikethrough"])
    return parser.use(gfm_autolink_plugin)


# An entry has no footnotes, whose ids would clash with the next entry's.
NOTES, ENTRIES = _parser(keeps_lines=False).use(footnote_plugin), _parser(keeps_lines=True)


def note(text: str, path: str, line: int = 0) -> Markup:
    """A whole note. The heading above `line` has the id `hit`."""
    env = {"path": path, "is_note": True}
    tokens, seen = _arranged(NOTES.parse(text, env)), Counter[str]()
    headings = [at for at, token in enumerate(tokens) if token.type == "heading_open"]
    above = [at for at in headings if (place := tokens[at].map) and place[0] < line]
    for at in headings:
        parts = tokens[at + 1].children or []
        name = _anchor("".join(part.content for part in parts))
        number = f"-{seen[name]}" if seen[name] else ""
        parts.insert(0, _html(f'<span id="{escape(name)}{number}"></span>'))
        seen[name] += 1
    if above:
        tokens[above[-1]].attrSet("id", "hit")
    return Markup(NOTES.renderer.render(tokens, NOTES.options, env))


def entry(text: str, path: str) -> Markup:
    """A text inside a page, such as a message. Its line breaks stay, and its headings are not the page's."""
    tokens = _arranged(ENTRIES.parse(text))
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag, token.attrs = "p", {"class": "title"} if token.nesting > 0 else {}
    return Markup(ENTRIES.renderer.render(tokens, ENTRIES.options, {"path": path}))


def line(text: str, path: str) -> Markup:
    return Markup(ENTRIES.renderInline(text, {"path": path}))


def highlighted(code: str, language: str) -> Markup:
    shown = str(escape(code))
    if language and len(code) <= MOST_HIGHLIGHTED:
        import pygments.formatters
        import pygments.lexers
        import pygments.util

        try:
            lexer = pygments.lexers.get_lexer_by_name(language, stripnl=False)
            shown = pygments.highlight(code, lexer, pygments.formatters.HtmlFormatter(nowrap=True))
        except pygments.util.ClassNotFound:
            pass
    return Markup(f'<pre tabindex="0"><code>{shown}</code></pre>')


def _arranged(tokens: list[Token]) -> list[Token]:
    """Turn the cells' styles, which the page's policy forbids, into classes, and mark the callouts."""
    for at, token in enumerate(tokens):
        if style := token.attrs.pop("style", ""):
            token.attrSet("class", str(style).replace("text-align:", "to-"))
        if token.type == "table_open":
            token.attrSet("tabindex", "0")
        if token.type == "blockquote_open" and tokens[at + 1].type == "paragraph_open":
            _mark_callout(token, tokens[at + 2].children or [])
    return tokens


def _mark_callout(quote: Token, parts: list[Token]) -> None:
    if not (parts and parts[0].type == "text" and (found := callout(parts[0].content))):
        return
    kind, title = found
    end = next(
        (at for at, part in enumerate(parts) if part.type.endswith("break") and not part.level), len(parts)
    )
    if end == 1:
        parts[0].content = title or kind.capitalize()
    else:
        parts[0].content = parts[0].content.partition("]")[2].lstrip("+- ")
    parts[: end + 1] = [_html('<strong class="title">'), *parts[:end], _html("</strong>")]
    quote.attrs |= {"class": "callout", "data-is": kind}


def _html(content: str) -> Token:
    return Token("html_inline", "", 0, content=content)


def _anchor(heading: str) -> str:
    """As forges make it, after a prefix that keeps it from the page's own ids."""
    return "at-" + re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")


def _opening(target: str, path: str) -> str:
    if target.lower().startswith(OUTSIDE):
        return f'<a href="{escape(target)}" rel="noreferrer noopener" target="_blank">'
    if re.match(r"[A-Za-z][\w+.-]*:|//", target):
        return f'<a title="{escape(target)}">'
    return f'<a href="{escape(_address(target, path))}">'


def _address(target: str, path: str) -> str:
    """The board's address for a link from the note at `path`."""
    name, _, section = target.partition("#")
    fragment = f"#{_anchor(unquote(section))}" if section else ""
    if not name:
        return fragment or "#main"
    place = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(name))).lstrip("/")
    if folders.owning(f"{place}/") == place:
        return f"folder?{urlencode({'name': place})}"
    return f"{'picture' if _is_picture(name) else 'note'}?{urlencode({'path': place})}{fragment}"


def _is_picture(target: str) -> bool:
    return target.partition("#")[0].lower().endswith(PICTURES)
