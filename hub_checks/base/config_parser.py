"""From the text of hub.yml to checked values, or to a message with the line. No message repeats a value."""

import difflib
import io
from collections.abc import Iterator
from typing import Annotated, Any, get_args, get_origin

import msgspec
from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import AliasEvent
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from . import files
from .config_schema import PORTS, Config, Port
from .errors import HubError
from .hub import CONFIG, MAX_CONFIG_BYTES

SWITCHES = {"yes": "true", "on": "true", "no": "false", "off": "false"}
CURLY_QUOTES = "“”‘’„"
MAX_DEPTH = 20
# The library lets the others out for a bad escape, a %YAML version or a key that is a list.
UNREADABLE = (YAMLError, ValueError, OverflowError, AssertionError, TypeError)


class Invalid(HubError):
    """What is wrong at one line of hub.yml."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"{CONFIG}:{line}: {problem}")
        self.problem = problem

    @property
    def reason(self) -> str:
        return self.problem


class _Composer(Composer):
    """Stops at an alias, a few of which can stand for gigabytes, and at deep nesting."""

    nesting = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.parser.peek_event()
        line = event.start_mark.line + 1
        if isinstance(event, AliasEvent):
            raise Invalid(line, "aliases are not read; write the value out, or put quotes around a *")
        if self.nesting > MAX_DEPTH:
            raise Invalid(line, "nested too deeply; check brackets and indentation")
        self.nesting += 1
        node = super().compose_node(parent, index)
        self.nesting -= 1
        return node


def _reader(kind: str) -> YAML:
    yaml = YAML(typ=kind, pure=True)
    yaml.Composer = _Composer
    return yaml


def parse(text: str) -> dict[str, Any]:
    values: dict[str, Any] = msgspec.to_builtins(_convert(_compose(text), Config, ""))
    return values


def _compose(text: str) -> Node:
    try:
        # Nodes keep their lines and their text, so `08:00` or `1.10` is what the schema says it is.
        root: Node | None = _reader("safe").compose(text.replace("\xa0", " "))
    except UNREADABLE as error:
        raise _syntax_error(text, error) from None
    if root is None:
        raise HubError(f"{CONFIG} is empty; get it back with: git checkout -- {CONFIG}")
    return root


def rule(section: str, key: str) -> tuple[str, str]:
    """The pattern that a key's text must match, and its description, for a hook to check without msgspec."""
    kind: Any = Config
    for name in filter(None, (section, key)):
        kind = kind.__annotations__[name]
    if kind is str:
        return "", "text"
    return (rf"(?a)^({PORTS})\Z" if kind == Port | None else get_args(kind)[1].pattern), _description(kind)


def read_answers(path: str) -> dict[str, str]:
    try:
        answers = _reader("base").load(files.read_text(path, limit=MAX_CONFIG_BYTES))
    except (FileNotFoundError, HubError, *UNREADABLE):
        return {}  # The doctor says so; nothing but an update depends on them.
    return {key: str(value) for key, value in answers.items()} if isinstance(answers, dict) else {}


def read_private(text: str) -> list[str]:
    """The `private` list alone, from a hub.yml whose other keys may be a newer runtime's."""
    listed = [value for name, value in _pairs(_compose(text), "the file") if name.value == "private"]
    return _convert(listed[0], list[str], "private") if listed and not _is_blank(listed[0]) else []


def edit(path: str, changes: dict[str, object]) -> None:
    """Change hub.yml, unless the result would be invalid."""
    text = with_changes(files.read_text(path, limit=MAX_CONFIG_BYTES), changes)
    parse(text)
    files.write_atomic(path, text)


def with_changes(text: str, changes: dict[str, object]) -> str:
    """YAML with its dotted keys set and its comments kept."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    document = yaml.load(text.replace("\xa0", " "))
    for dotted, value in changes.items():
        *sections, key = dotted.split(".")
        target = document
        for section in sections:
            target[section] = target = target.get(section) or {}
        if isinstance(value, list):
            value = yaml.seq(value)
            value.fa.set_flow_style()
        target[key] = value
    output = io.StringIO()
    yaml.dump(document, output)
    return output.getvalue()


def _convert(node: Node, kind: Any, key: str) -> Any:
    if isinstance(kind, type) and issubclass(kind, msgspec.Struct):
        return _section(node, kind, key)
    if get_origin(kind) is dict:
        name_kind, value_kind = get_args(kind)
        return {
            _scalar(name, name_kind, f"a key of {key}"): _convert(value, value_kind, f"{key}.{name.value}")
            for name, value in _pairs(node, key)
        }
    if get_origin(kind) is list:
        if isinstance(node, SequenceNode):
            return [_scalar(item, get_args(kind)[0], f"each of {key}") for item in node.value]
        if isinstance(node, ScalarNode) and len(node.value.replace(",", " ").split()) == 1:
            return [_scalar(node, get_args(kind)[0], key)]
        raise _at(node, f"{key} must be a list, such as [a, b]")
    return _scalar(node, kind, key)


def _section(node: Node, kind: type[msgspec.Struct], key: str) -> msgspec.Struct:
    fields = {field.name: field for field in msgspec.structs.fields(kind)}
    values = {}
    for name, value in _pairs(node, key or "the file"):
        dotted = f"{key}.{name.value}".lstrip(".")
        if name.value not in fields:
            raise _at(name, f"unknown key {dotted}{_nearest(dotted, list(fields))}")
        if not _is_blank(value):
            values[name.value] = _convert(value, fields[name.value].type, dotted)
    for field in fields.values():
        if field.required and field.name not in values:
            if key:
                raise _at(node, f"{key} needs {field.name}")
            raise _at(node, f"{field.name} is missing or empty; find it with: git log -p {CONFIG}")
    return kind(**values)


def _pairs(node: Node, key: str) -> Iterator[tuple[Node, Node]]:
    if not isinstance(node, MappingNode):
        raise _at(node, f"{key} must hold `key: value` lines, with a space after each colon")
    seen = set()
    for name, value in node.value:
        if not isinstance(name, ScalarNode):
            raise _at(name, "a key must be a plain word; put quotes around text with { or [")
        if name.value in seen:
            raise _at(name, f"{name.value} is set twice; keep one")
        seen.add(name.value)
        yield name, value


def _is_blank(node: Node) -> bool:
    return isinstance(node, ScalarNode) and (not node.value or str(node.tag).endswith(":null"))


def _scalar(node: Node, kind: Any, key: str) -> Any:
    if not isinstance(node, ScalarNode):
        raise _at(node, f"{key} must be a single value; put quotes around text with {{, [ or a colon")
    text = node.value.strip()
    if node.style is None and text.startswith(tuple(CURLY_QUOTES)):
        raise _at(node, f'{key} is in curly quotes; use straight ones (")')
    if "\0" in text:
        raise _at(node, f"{key} holds a NUL character")
    try:
        return msgspec.convert(SWITCHES.get(text.lower(), text) if kind is bool else text, kind, strict=False)
    except msgspec.ValidationError:
        raise _at(node, f"{key} must be {_description(kind)}") from None


def _description(kind: Any) -> str:
    if kind is bool:
        return "true or false"
    if get_origin(kind) is Annotated:
        return str(get_args(kind)[1].description)
    return _description(get_args(kind)[0])


def _nearest(dotted: str, beside: list[str]) -> str:
    known = list(_keys(Config, ""))
    typed = dotted.lower().replace("-", "_")
    last = typed.rpartition(".")[2]
    siblings = {name: f"{dotted.rpartition('.')[0]}.{name}".lstrip(".") for name in beside}
    # A right name at the wrong indentation is as common as a typo.
    matches = (
        [siblings[name] for name in difflib.get_close_matches(last, siblings, 1, 0.8)]
        or [key for key in known if key.rpartition(".")[2] == last]
        or [siblings[name] for name in difflib.get_close_matches(last, siblings, 1)]
        or difflib.get_close_matches(typed, known, 1)
    )
    return f"; did you mean {' or '.join(matches)}?" if matches else f"; use {', '.join(siblings)}"


def _keys(kind: type[msgspec.Struct], prefix: str) -> Iterator[str]:
    for field in msgspec.structs.fields(kind):
        yield prefix + field.name
        if isinstance(field.type, type) and issubclass(field.type, msgspec.Struct):
            yield from _keys(field.type, f"{prefix}{field.name}.")


def _at(node: Node, problem: str) -> HubError:
    return Invalid(node.start_mark.line + 1, problem)


def _syntax_error(text: str, error: Exception) -> HubError:
    mark, start = getattr(error, "problem_mark", None), getattr(error, "context_mark", None)
    line = mark.line if mark else text.count("\n", 0, getattr(error, "position", 0))
    source = "".join(text.split("\n")[line : line + 1])
    if source.startswith(("<<<<<<<", "=======", ">>>>>>>")) or "\n<<<<<<< " in text:
        problem = "it holds merge conflict markers; keep one side"
    elif "\t" in source:
        problem = "YAML allows no tab here; use spaces"
    else:
        problem = f"not valid YAML ({getattr(error, 'problem', None) or 'a bad character'})"
        if start and start.line != line:
            problem += f"; check quotes, brackets and indentation from line {start.line + 1}"
    return Invalid(line + 1, problem)
