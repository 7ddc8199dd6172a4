"""Notes which of some statements ran. It may be any Python, and imports nothing that a test could notice.

Python 3.12 tells that for free. Before it, a tracer would double the tests' time, so each watched statement
is compiled with a lookup in front of it.
"""

from __future__ import annotations

import _ast
import builtins
import os
import sys
from importlib.machinery import SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

FOLDER = os.environ.get("HUB_JUNIT_DIR", "")
# One of the two that Python gives no use.
TOOL = 4
# These read a function's bytecode.
COMPILERS = (b"numba", b".jit", b"@jit", b"torch.compile", b"triton", b"__code__")


class Notes(dict):  # type: ignore[type-arg]
    """Looking a line up writes it to the report, once."""

    def __missing__(self, line: str) -> None:
        self[line] = None
        # A test may have replaced open(), or closed every descriptor.
        try:
            descriptor = _open(f"{FOLDER}/python.lines", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
            _write(descriptor, f"{line}\n".encode(errors="replace"))
            _close(descriptor)
        except OSError:
            pass


_open, _write, _close = os.open, os.write, os.close
notes = Notes()
# For each watched file, the lines of its watched statements, each with its statement's first.
watched: dict[str, dict[int, int]] = {}
real_paths: dict[str, str] = {}


def start() -> None:
    with open(f"{FOLDER}/statements", encoding="utf-8") as file:
        for row in file.read().splitlines():
            first, last, path = row.split(" ", 2)
            watched.setdefault(path, {}).update(dict.fromkeys(range(int(first), int(last) + 1), int(first)))
    monitoring = getattr(sys, "monitoring", None)
    if monitoring and not monitoring.get_tool(TOOL):
        monitoring.use_tool_id(TOOL, "hub")
        monitoring.register_callback(TOOL, monitoring.events.LINE, _on_line)
        monitoring.set_events(TOOL, monitoring.events.LINE)
    else:
        vars(builtins)["__hub_ran__"] = notes
        _compile_with_lookups(SourceFileLoader)


def _watched_path(name: str) -> str:
    """The full path of a file that is watched, and nothing for any other."""
    if name not in real_paths:
        is_likely = any(path.endswith(name[name.rfind("/") + 1 :]) for path in watched)
        real_paths[name] = _source_of(os.path.realpath(name)) if is_likely else ""
    return real_paths[name] if real_paths[name] in watched else ""


def _source_of(path: str) -> str:
    """The watched file that an installed one is a copy of, as under tox, or else the path itself."""
    _, site, inside = path.rpartition("/site-packages/")
    for source in watched if site else ():
        if source.endswith(f"/{inside}"):
            if _read(path) == _read(source):
                return source
            notes[f"unmeasured {source}"]
    return path


def _read(path: str) -> bytes:
    try:
        return SourceFileLoader("", path).get_data(path)
    except OSError:
        return b""


def _on_line(code: CodeType, line: int) -> object:
    path = _watched_path(code.co_filename)
    if path and line in watched[path]:
        notes[f"{watched[path][line]} {path}"]
    return vars(sys)["monitoring"].DISABLE


def _compile_with_lookups(loader_class: Any) -> None:
    get_code = loader_class.get_code

    def get_code_with_lookups(loader: Any, name: str) -> Any:
        path = _watched_path(os.fspath(loader.path))
        if not path or type(loader) is not loader_class:
            return get_code(loader, name)
        source = loader.get_data(path)
        if any(word in source for word in COMPILERS):
            return get_code(loader, name)
        tree: Any = compile(source, loader.path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
        _add_lookups(tree, path)
        compiled.append(compile(tree, loader.path, "exec", dont_inherit=True))
        return compiled[-1]

    def notice_other_ways(event: str, args: tuple[Any, ...]) -> None:
        """A file that is run as a script, or loaded in some other way, has no lookups."""
        if event == "exec" and args[0] not in compiled:
            path = _watched_path(getattr(args[0], "co_filename", "?"))
            if path:
                notes[f"unmeasured {path}"]

    compiled: list[CodeType] = []
    loader_class.get_code = get_code_with_lookups
    sys.addaudithook(notice_other_ways)


def _add_lookups(parent: Any, path: str) -> None:
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        block = getattr(parent, field, [])
        for at, node in reversed(list(enumerate(block))):
            _add_lookups(node, path)
            is_first = isinstance(node, _ast.stmt) and watched[path].get(node.lineno) == node.lineno
            if is_first and not (isinstance(node, _ast.Expr) and isinstance(node.value, _ast.Constant)):
                text = "\n" * (node.lineno - 1) + "__hub_ran__[" + repr(f"{node.lineno} {path}") + "]"
                lookup: Any = compile(text, "", "exec", _ast.PyCF_ONLY_AST)
                block.insert(at, lookup.body[0])
