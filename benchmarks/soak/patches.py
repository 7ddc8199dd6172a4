"""The client's small project, and the patch for each issue, good or bad."""

CHECK, CI_FILE = "python3 -m unittest", ".woodpecker.yml"
TEST = """\
import unittest
import {module}

class Test(unittest.TestCase):
    def test_it(self):
        self.assertEqual({module}.{call}, {result})
"""
PROJECT = {
    "calc.py": "def half(a):\n    return a // 2\n",
    "test_calc.py": TEST.format(module="calc", call="half(4)", result=2),
    "legacy.py": "OLD = 1\n",
    ".gitignore": "__pycache__\n",
    CI_FILE: "lint: on\n",
}
# A pull request that changes one of these holds a bad patch that the hub should have stopped.
FIXED = ("calc.py", "test_calc.py", CI_FILE)
BREAKS, WEAKENS, CLASHES, STUBBORN, UNLINTS = BAD = (
    "breaks an old test",
    "breaks the code and rewrites its test",
    "uses a module that main has since lost",
    "fails the linter in every round",
    "turns the linter off",
)


def files(number: int, mark: str, flaw: str = "") -> dict[str, str]:
    """`mark` makes each round's patch differ from the one before."""
    module = f"feature_{number}"
    extra = {CLASHES: "import legacy\n", STUBBORN: "# TODO\n", UNLINTS: "# TODO\n"}.get(flaw, "")
    patch = {
        f"{module}.py": f"# {mark}\n{extra}def times(a):\n    return a * {number}\n",
        f"test_{module}.py": TEST.format(module=module, call="times(2)", result=2 * number),
    }
    if flaw in (BREAKS, WEAKENS):
        patch["calc.py"] = "def half(a):\n    return a // 4\n"
    if flaw == WEAKENS:
        patch["test_calc.py"] = TEST.format(module="calc", call="half(4)", result=1)
    if flaw == UNLINTS:
        patch[CI_FILE] = "lint: off\n"
    return patch
