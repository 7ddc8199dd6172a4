import pytest

from hub_checks.features.orders.test_files import has_same_settings, programs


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


@pytest.mark.parametrize(
    ("edit", "is_same"),
    [
        (("= a.o", "= a.o src/b.o"), True),
        (("= a.o", "= b.o \\\n    a.o"), True),
        (("= a.o", "= b.o"), False),
        (("./check", "./check || true"), False),
        (("./check", "-./check"), False),
    ],
)
def test_a_makefile_may_gain_a_source_file(edit, is_same):
    makefile = "PARTS = a.o\ntest: $(PARTS)\n\t./check\n"
    assert has_same_settings("Makefile", makefile, makefile.replace(*edit)) == is_same
