"""The templates, in which every value is masked and escaped."""

import contextlib
import functools
import os
import re
import time
from urllib.parse import urlencode

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from hub_checks.base.clock import utc
from hub_checks.base.home import with_tilde
from hub_checks.base.hub import Hub
from hub_checks.base.text import age, clip
from hub_checks.model.monitor_table import short_name
from hub_checks.model.notes.folders import ROOT
from hub_checks.model.notes.masking import mask_note
from hub_checks.scanner.display import spelled_out
from hub_checks.scanner.scan import mask

from .visit import fingerprint

COMMAND = re.compile(
    r"`([^`\n]+)`|(?:(?<=: )|(?<=\()|(?<=run )|(?<=see ))(bin/[a-z]+(?: [\w-]+)*)(?=[),;.]|$)"
)
# A text with none of these needs no parser, whose loading would double the time to the first page.
MARKDOWN = re.compile(r"[*`\[|\\@]|~~|==|://|www\.|\b_|(?m:^[ \t]*(?:[-+>#]|\d+[.)] ))")
LINE_MARKS = re.compile(r"^[ \t>]*(?:#+ |[-*+] (?:\[.\] )?|\[!\w+\][-+]?|(?:```|~~~).*|[-|: ]+$)?")


def page(name: str, values: dict[str, object]) -> str:
    return _environment.get_template(f"{name}.html").render(values, view=name)


@functools.lru_cache(maxsize=10_000)
def masked(text: str) -> str:
    """Mask a text. A filter that cuts one calls this first, as half a secret would go unnoticed."""
    return mask(text)[0]


def _shown(value: object) -> object:
    """Every value passes through here on its way into a page. Markup is made of values that already have."""
    return masked(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def with_code(text: str) -> Markup:
    """Set off what is in backticks, and the hub's commands."""
    escaped = str(escape(masked(text)))
    return Markup(COMMAND.sub(lambda found: f"<code>{found[1] or found[2]}</code>", escaped))


@functools.lru_cache(maxsize=5000)
def prose(text: str, folder: str | None = None, is_one_line: bool = False) -> Markup:
    """Render what a person or an agent wrote. Its links start from `folder`."""
    if not MARKDOWN.search(text):
        return escape(masked(text)).replace("\n", Markup("<br>"))
    from . import markdown

    directory = "" if folder in (None, ROOT) else folder
    return (markdown.line if is_one_line else markdown.entry)(masked(text), f"{directory}/")


def snippet(text: str, path: str = "") -> Markup:
    """A few lines from the middle of a note, without the marks that only make sense beside the others."""
    lines = (LINE_MARKS.sub("", line) for line in masked(text).split("\n"))
    return Markup("<br>").join(prose(line, os.path.dirname(path), True) for line in lines if line.strip())


def masked_lines(text: str) -> list[str]:
    """A text's lines, masked together and each in its place, with invisible characters spelled out."""
    return mask_note("", spelled_out(text)).split("\n")


def link(page: str, **fields: object) -> str:
    query = urlencode({name: value for name, value in fields.items() if value})
    return f"{page}?{query}" if query else page


_environment = jinja2.Environment(
    loader=jinja2.FileSystemLoader(os.path.join(os.path.dirname(__file__), "templates")),
    autoescape=True,
    finalize=_shown,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.filters |= {
    "age": lambda moment: age(time.time() - moment),
    "clip": lambda text, limit: clip(masked(text), limit),
    "code": with_code,
    "fingerprint": fingerprint,
    "inline": lambda text, folder=None: prose(text, folder, is_one_line=True),
    "prose": prose,
    "short_name": short_name,
    "snippet": snippet,
    "tilde": with_tilde,
    "utc": utc,
}
_environment.globals["link"] = link


class _Compiled(jinja2.FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError):  # A read-only hub is slower, and still right.
            super().dump_bytecode(bucket)


def prepare(hub: Hub) -> None:
    """Compile the first page while the browser is still starting."""
    _environment.bytecode_cache = _Compiled(hub.local("cache"), "board-masked-%s")
    for name in ("base", "parts", "now"):
        _environment.get_template(f"{name}.html")
