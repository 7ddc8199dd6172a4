"""Regular expressions for the hook path. Import it as `re`; its patterns are those of `re`.

Importing `re` and compiling a few patterns is a quarter of a hook's time. So each compiled pattern is kept
beside the .pyc files, and later runs hand it straight to the C core. Never give it a pattern that is made
of a user's text, since the pattern is written to disk.
"""

from __future__ import annotations

import _sre
import marshal
import os
import sys

from . import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from re import Match as Match
    from re import Pattern as Pattern
    from types import ModuleType
    from typing import Any, AnyStr

    # A pattern and its flags.
    Key = tuple[str | bytes, int]

IGNORECASE, MULTILINE, ASCII = 2, 8, 256
PATH = f"{os.path.dirname(__file__)}/__pycache__/patterns.{sys.implementation.cache_tag}"
MOST_PATTERNS = 500


def compile(pattern: AnyStr, flags: int = 0) -> Pattern[AnyStr]:
    if (compiled := _compiled.get(key := (pattern, flags))) is None:
        if len(_compiled) > MOST_PATTERNS:
            _compiled.clear()
        compiled = _compiled[key] = _sre.compile(*marshal.loads(_kept[key])) if key in _kept else _learn(key)
    return compiled


def compile_unkept(pattern: str, flags: int) -> Pattern[str]:
    """For a pattern that is made of a user's text. Raises ValueError if it is none."""
    library = _library()
    try:
        compiled: Pattern[str] = library.compile(pattern, flags)
    except library.error as error:
        raise ValueError(error) from None
    return compiled


def match(pattern: AnyStr, text: AnyStr, flags: int = 0) -> Match[AnyStr] | None:
    return compile(pattern, flags).match(text)


def fullmatch(pattern: AnyStr, text: AnyStr, flags: int = 0) -> Match[AnyStr] | None:
    return compile(pattern, flags).fullmatch(text)


def search(pattern: AnyStr, text: AnyStr, flags: int = 0) -> Match[AnyStr] | None:
    return compile(pattern, flags).search(text)


def findall(pattern: AnyStr, text: AnyStr) -> list[Any]:
    return compile(pattern).findall(text)


def finditer(pattern: AnyStr, text: AnyStr) -> Iterator[Match[AnyStr]]:
    return compile(pattern).finditer(text)


def split(pattern: AnyStr, text: AnyStr) -> list[AnyStr]:
    return compile(pattern).split(text)


def sub(pattern: AnyStr, replacement: AnyStr | Callable[[Match[AnyStr]], AnyStr], text: AnyStr) -> AnyStr:
    return compile(pattern).sub(replacement, text)


def escape(text: str) -> str:
    return str(_library().escape(text))


def fits(text: str, wildcards: str) -> bool:
    """`fnmatchcase`, whose module loads `re`. Wildcards may be a user's, as they are not kept."""
    from fnmatch import fnmatchcase

    return fnmatchcase(text, wildcards)


def _learn(key: Key) -> Pattern[Any]:
    """Compile a pattern with `re`, and keep it if the core makes the very same pattern of what is kept."""
    compiled: Pattern[Any] = _library().compile(*key)
    try:
        program = _program(compiled, key[1])
        if _sre.compile(*marshal.loads(program)) == compiled and not sys.dont_write_bytecode:
            if len(_kept) > MOST_PATTERNS:
                _kept.clear()
            _kept[key] = program
            files.write_atomic(PATH, marshal.dumps((sys.version, _kept)))
    except Exception:
        pass  # A read-only hub, or a Python whose `re` is built differently, is slower and still right.
    return compiled


def _program(compiled: Pattern[Any], flags: int) -> bytes:
    """The arguments from which the core builds a pattern."""
    library = _library()
    code = library._compiler._code(library._parser.parse(compiled.pattern, flags), flags)
    names = {number: name for name, number in compiled.groupindex.items()}
    groups = compiled.groups, dict(compiled.groupindex), tuple(map(names.get, range(compiled.groups + 1)))
    return marshal.dumps((compiled.pattern, compiled.flags, list(map(int, code)), *groups))


def _read() -> dict[Key, bytes]:
    try:
        version, programs = marshal.loads(files.read_bytes(PATH))
        return dict(programs) if version == sys.version else {}
    except (OSError, files.Unreadable, EOFError, ValueError, TypeError):
        return {}


def _library() -> ModuleType:
    import re

    return re


_compiled: dict[Key, Pattern[Any]] = {}
_kept = _read()
