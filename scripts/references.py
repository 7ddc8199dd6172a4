"""Writes the command, config and check references in docs/, and the allow lists of tools, from the code."""

import argparse
import ast
import inspect
import itertools
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args, get_origin

import msgspec
import yaml

PROJECT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(PROJECT))

from hub_checks.base import config, config_parser, config_schema  # noqa: E402
from hub_checks.checks.collection import BUILT_IN  # noqa: E402
from hub_checks.fronts.cli import commands as loader  # noqa: E402
from hub_checks.fronts.cli import create, grammar  # noqa: E402
from hub_checks.fronts.cli.catalog import COMMANDS  # noqa: E402
from hub_checks.fronts.mcp.tools import TOOLS  # noqa: E402

MADE = re.compile(r"(?<=<!-- Made by `nox -s docs`. -->\n).*(?=<!-- End of what is made. -->)", re.S)
SHAPES = {"?": "[{}]", "*": "[{}...]", "+": "{}..."}


def pages() -> dict[Path, str]:
    """Each page as it should be."""
    found = {}
    for name, lines in {"commands": commands(), "settings": settings(), "checks": checks()}.items():
        path = PROJECT / "docs" / f"{name}.md"
        before, after = MADE.split(path.read_text())
        found[path] = "{}\n{}\n\n{}".format(before, "\n".join(lines).strip(), after)
    return found | allow_lists()


def allow_lists() -> dict[Path, str]:
    """The two files that name the tools which run without asking. Neither can import the table."""
    names = [tool.name for tool in TOOLS.values() if not tool.asks_first]
    module, settings = (
        PROJECT / "hub_checks/adapters/hosts/allowed.py",
        PROJECT / "template/.claude/settings.json",
    )
    in_module = "".join(f'    "{name}",\n' for name in names)
    in_settings = ",\n".join(f'      "mcp__hub__{name}"' for name in names)
    return {
        module: re.sub(r"(?s)(?<=\nTOOLS = \(\n).*?(?=\))", in_module, module.read_text()),
        settings: re.sub(r'(?: +"mcp__hub__\w+",?\n)+', f"{in_settings}\n", settings.read_text()),
    }


def commands() -> Iterator[str]:
    short = yaml.safe_load((PROJECT / "copier.yml").read_text())["short_commands"]["default"]
    parsers = {"hub create": create.build_parser("hub create")}
    for name in COMMANDS:
        parsers[f"bin/{name}" if name in short else f"bin/hub {name}"] = loader.load(name)[1]
    for typed, parser in sorted(parsers.items(), key=lambda pair: pair[1].prog.split()[-1]):
        yield f"\n## {parser.prog.split()[-1]}\n"
        yield f"{parser.description}: " + " or ".join(f"`{form}`" for form in _forms(typed, parser))
        if details := list(_details(parser)):
            yield from ("", *details)


def _forms(typed: str, parser: argparse.ArgumentParser) -> list[str]:
    if parser.usage:
        return [line.strip() for line in (parser.usage % {"prog": typed}).splitlines()]
    words = [typed, *["ACTION"] * bool(grammar.subcommands(parser))]
    for action in sorted(_arguments(parser), key=lambda action: bool(action.option_strings)):
        words.append(f"[{_form(action)}]" if action.option_strings and not action.required else _form(action))
    return [" ".join(words)]


def _details(parser: argparse.ArgumentParser, indent: str = "") -> Iterator[str]:
    for action in _arguments(parser):
        is_in_form = not parser.usage or _form(action) in parser.usage
        if action.help and action.dest != "json":
            yield f"{indent}- `{_form(action, every_name=True)}`: {action.help % vars(action)}"
        elif action.option_strings and not is_in_form:
            yield f"{indent}- `{_form(action)}`"
    for name, (summary, inner) in grammar.subcommands(parser).items():
        yield f"{indent}- `{_forms(name, inner)[0]}`: {summary}"
        yield from _details(inner, f"{indent}  ")


def _arguments(parser: argparse.ArgumentParser) -> list[argparse.Action]:
    return [action for action in grammar.arguments(parser) if action.dest != "help"]


def _form(action: argparse.Action, every_name: bool = False) -> str:
    longs = [name for name in action.option_strings if name.startswith("--")]
    names = ", ".join(action.option_strings if every_name or not longs else longs[:1])
    value = action.metavar or "|".join(action.choices or ()) or action.dest.upper()
    value = " ".join(value) if isinstance(value, tuple) else value
    shape = "" if action.nargs == 0 else SHAPES.get(str(action.nargs), "{}").format(value)
    return f"{names} {shape}".strip()


def settings() -> Iterator[str]:
    yield "| Key | Type | Default | Meaning |\n|---|---|---|---|"
    yield from _keys(config_schema.Config, "")


def _keys(kind: type[msgspec.Struct], section: str) -> Iterator[str]:
    body = ast.parse(inspect.getsource(kind)).body[0].body
    meanings = {
        key.target.id: text.value.value
        for key, text in itertools.pairwise(body)
        if isinstance(key, ast.AnnAssign) and isinstance(text, ast.Expr)
    }
    variables = {place: f". `{name}`" for name, place in config.OVERRIDES.items()}
    for field in msgspec.structs.fields(kind):
        key = f"{section}.{field.name}".lstrip(".")
        if isinstance(field.type, type) and issubclass(field.type, msgspec.Struct):
            yield from _keys(field.type, key)
        elif field.name not in meanings:
            sys.exit(f"{key} has no meaning; put a docstring under it in config_schema.py")
        else:
            meaning = meanings[field.name] + variables.get((section, field.name), "")
            yield _row(f"`{key}`", _type(field.type), _default(field), meaning)


def _type(kind: Any) -> str:
    if get_origin(kind) is list:
        return f"list: {_type(get_args(kind)[0])}"
    if get_origin(kind) is dict:
        return "map: " + " → ".join(map(_type, get_args(kind)))
    if isinstance(kind, type) and issubclass(kind, msgspec.Struct):
        return ", ".join(f"`{name}`" for name in kind.__struct_fields__)
    return "text" if kind is str else config_parser._description(kind)


def _default(field: msgspec.structs.FieldInfo) -> str:
    if field.required:
        return "required"
    value = field.default_factory() if field.default is msgspec.NODEFAULT else field.default
    return "" if value in ("", None, [], {}) else "`{}`".format(json.dumps(value).replace('"', ""))


def checks() -> Iterator[str]:
    package = PROJECT / "hub_checks" / "checks"
    yield "## Doctor\n\n| Name | Checks that | Or else | Notes |\n|---|---|---|---|"
    for module in BUILT_IN:
        path = package / "doctor" / f"{module}.py"
        for name, title, notes, check in _checks(path):
            online = " Needs the network." * ("'online'" in "".join(map(ast.unparse, check.decorator_list)))
            yield _row(name, title, _verdicts(check, path), (notes + online).strip())
    yield "\n## Gates\n\n| Name | Checks that | Notes |\n|---|---|---|"
    yield from (_row(*cells) for *cells, _ in _checks(package / "gates.py"))


def _checks(path: Path) -> Iterator[tuple[str, str, str, ast.FunctionDef]]:
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test_"):
            title, _, notes = (ast.get_docstring(node) or "").partition("\n")
            yield (
                f"`{node.name.removeprefix('test_')}`",
                title.replace("{}", "…"),
                " ".join(notes.split()),
                node,
            )


def _verdicts(check: ast.FunctionDef, path: Path) -> str:
    """A check that reports nothing itself fails by the error of what it calls."""
    code = ast.unparse(check)
    helpers = [node for node in ast.parse(path.read_text()).body if isinstance(node, ast.FunctionDef)]
    code += "".join(ast.unparse(node) for node in helpers if f"{node.name}(" in code)
    warns = bool(re.search(r"\b(warn|xfail)\(", code))
    fails = not warns or bool(re.search(r"\b(fail|raise)\b", code))
    return " or ".join(["FAIL"] * fails + ["WARN"] * warns)


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text)
