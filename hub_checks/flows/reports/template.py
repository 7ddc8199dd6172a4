"""Filling in the report's template: the hub's own if it has one, else the runtime's."""

import os
import traceback
from collections.abc import Mapping

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from hub_checks.base import files
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

from . import comments, writing

# An update never writes it, so it cannot clash with what the owner has made of it.
OWN_TEMPLATE = "templates/report.md"
STOCK_TEMPLATE = os.path.join(os.path.dirname(__file__), "report.md.j2")


def fill(hub: Hub, values: Mapping[str, object]) -> str:
    own = hub.path(OWN_TEMPLATE)
    environment = SandboxedEnvironment(
        finalize=writing.as_text, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    is_own = os.path.exists(own)
    source = files.read_text(own if is_own else STOCK_TEMPLATE)
    try:
        text = environment.from_string(source).render(values)
    except (
        jinja2.TemplateError,
        ArithmeticError,
        LookupError,
        TypeError,
        ValueError,
        RecursionError,
    ) as error:
        lines = [
            frame.lineno
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename == "<template>"
        ]
        line = error.lineno if isinstance(error, jinja2.TemplateSyntaxError) else lines[-1] if lines else 1
        step = "correct it, or delete it to get the usual report"
        raise HubError(f"{OWN_TEMPLATE}:{line}: {error}".rstrip("."), next_step=step) from None
    return (comments.without_comments(text)[0] if is_own else text).strip() + "\n"


def copy_into(hub: Hub) -> bool:
    """Give the hub a template of its own to edit. Returns whether it is new."""
    if is_new := not os.path.lexists(hub.path(OWN_TEMPLATE)):
        files.write_atomic(hub.path(OWN_TEMPLATE), files.read_text(STOCK_TEMPLATE))
    return is_new
