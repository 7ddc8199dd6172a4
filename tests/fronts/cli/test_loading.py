import sys

import pytest
from support.shell import PROJECT, run

from hub_checks.fronts.cli import commands
from hub_checks.fronts.cli.catalog import ANYWHERE, COMMANDS, UNLISTED

WITHOUT_LIBRARIES = f"import sys; sys.path.append({str(PROJECT)!r})\n"


def test_every_module_that_a_table_names_can_run():
    for name in COMMANDS:
        command, _ = commands.load(name)
        others = [commands.module(other) for other in getattr(command, "RUN_IN", {}).values()]
        assert all(callable(module.run) for module in others)
        assert others or callable(command.run_anywhere if name in ANYWHERE else command.run)
    assert all(callable(commands.module(module).run_unlisted) for module, _ in UNLISTED.values())


@pytest.mark.slow
def test_before_setup_every_command_has_help_and_those_that_need_libraries_say_so(tmp_path, home):
    script = f"""{WITHOUT_LIBRARIES}
from hub_checks.fronts.cli import catalog, main
for name in catalog.COMMANDS:
    try:
        assert main.main({str(tmp_path)!r}, [name, "--help"]) == 0, name
    except SystemExit as done:
        assert done.code == 0, name
assert main.main({str(tmp_path)!r}, ["complete", "doctor", "--"]) == 0
assert main.main({str(tmp_path)!r}, ["doctor"]) == main.main({str(tmp_path)!r}, ["brain", "status"]) == 1
"""
    run("git", "init", tmp_path)
    result = run(sys.executable, "-I", "-S", "-c", script)
    assert result.stdout.count("\nexample: bin/") == len(COMMANDS)
    assert result.stderr == "hub: this clone is not set up; run bin/setup\n" * 2
