import pytest

from hub_checks.features.orders.test_files import programs


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("shellcheck deploy.sh", ["shellcheck"]),
        ("bash -n deploy.sh && node --check checkout.js", []),
        ("cc -o app checkout.c", ["cc"]),
        ("cd a && CI=1 bash -e run.sh | tee check.log", ["cd", "run.sh", "tee"]),
        ("\t@$(PYTHON) tools/check.py", ["tools/check.py"]),
        ("uv run .venv/bin/python verify.py; (./lint.sh)", ["verify.py", "./lint.sh"]),
    ],
)
def test_only_what_a_command_runs_is_its_script(command, expected):
    assert list(programs(command)) == expected
