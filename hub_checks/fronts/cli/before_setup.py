"""What a command can say while the libraries that its module imports are not installed."""

import ast
from pathlib import Path

from hub_checks.base.errors import NOT_SET_UP, HubError

from . import output
from .catalog import COMMANDS


def answer(name: str, words: list[str]) -> int:
    if not {"-h", "--help"} & set(words):
        raise HubError(NOT_SET_UP)
    module_name, summary, _ = COMMANDS[name]
    source = ast.parse(Path(__file__).with_name(f"{module_name}.py").read_text())
    (example,) = (
        ast.literal_eval(line.value)
        for line in source.body
        if isinstance(line, ast.Assign) and ast.unparse(line.targets[0]) == "EXAMPLE"
    )
    options = "Its options are listed here once you have run bin/setup."
    output.write(f"usage: bin/hub {name} ...\n\n{summary}\n\n{options}\n\nexample: {example}")
    return 0
