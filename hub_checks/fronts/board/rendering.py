"""The templates, in which every value is masked and escaped."""

import contextlib
import functools
import os
import re
import time

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from hub_checks.base.clock import utc
from hub_checks.base.home import with_tilde
from hub_checks.base.hub import Hub
from hub_checks.base.text import age, clip
from hub_checks.model.monitor_table import short_name
from hub_checks.scanner.scan import mask

COMMAND = re.compile(
    r"`([^`\n]+)`|(?:(?<=: )|(?<=\()|(?<=run )|(?<=see ))(bin/[a-z]+(?: [\w-]+)*)(?=[),;.]|$)"
)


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
    "cut": lambda text, limit: jinja2.filters.do_truncate(_environment, masked(text), limit),
    "short_name": short_name,
    "tilde": with_tilde,
    "utc": utc,
}


class _Compiled(jinja2.FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError):  # A read-only hub is slower, and still right.
            super().dump_bytecode(bucket)


def prepare(hub: Hub) -> None:
    """Compile the first page while the browser is still starting."""
    _environment.bytecode_cache = _Compiled(hub.local("cache"), "board-masked-%s")
    for name in ("base", "parts", "now"):
        _environment.get_template(f"{name}.html")
