import random
import sys

import pytest
from support.shell import PROJECT, run

from hub_checks.fronts.cli import commands, grammar
from hub_checks.fronts.cli.quick_parser import NotPlain, QuickParser

ODD = ["--", "--", "-", "", "-5", "-n5", "-n=5", "--x", "-a b", "a=b", "--since=", "--since=--", "--json=1"]
USUAL = ["search", "search", "list", "show", "app", "two words", "3", "7d", "--since=7d"]


@pytest.mark.parametrize("name", commands.QUICK)
def test_what_is_read_without_argparse_is_what_argparse_reads(name):
    command, parser = commands.load(name)
    command.configure(quick := QuickParser())
    options = [option for argument in grammar.arguments(parser) for option in argument.option_strings]
    chance, read = random.Random(1), 0
    for _ in range(5000):
        words = chance.choices(ODD + 3 * USUAL + options, k=chance.randrange(7))
        try:
            args = commands.parse_with(quick, command, words)
        except NotPlain:
            continue
        assert vars(args) == vars(commands.parse_with(parser, command, words)), words
        read += 1
    assert read > 100


def test_everyday_arguments_need_no_argparse():
    script = f"""import sys; sys.path.append({str(PROJECT)!r})
from hub_checks.fronts.cli import commands, main
commands.parse("context", ["app", "--rules"])
commands.parse("journal", ["app", "--dry-run", "is fixed", "--json"])
commands.parse("sessions", ["search", "--keyword", "flaky", "-n", "3", "test"])
print("argparse" in sys.modules)
"""
    assert run(sys.executable, "-I", "-S", "-c", script).stdout == "False\n"
