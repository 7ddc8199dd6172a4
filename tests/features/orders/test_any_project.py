"""Projects in other languages go from `order new` to landed with no configuration."""

import pytest
from features.orders.conftest import Job
from support.hubs import APP
from support.shell import git

GO_TEST = """\
package calc
import "testing"
func Test{0}(t *testing.T) {{ if Half({0}) != {1} {{ t.Error("no") }} }}
"""
PYTHON_TEST = """\
import calc, unittest
class Half(unittest.TestCase):
    def test_half(self):
        self.assertEqual(calc.half({0}), {1})
"""
VITEST = """\
import {{ expect, it }} from "vitest";
import {{ half }} from "./calc";
it("halves", () => {{ expect(half({0})).toBe({1}); }});
"""
# By its usual command: its settings, its code, and its tests' name and text.
PROJECTS = {
    "go test ./...": (
        {"go.mod": "module example.com/calc\n"},
        ("calc.go", "package calc\nfunc Half(a int) int { return a - 2 }\n"),
        ("of{}_test.go", GO_TEST),
    ),
    "cargo test": (
        {"Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n'},
        ("src/lib.rs", "pub fn half(a: i32) -> i32 { a - 2 }\n"),
        ("tests/of{}.rs", "#[test]\nfn halves() {{ assert_eq!(calc::half({0}), {1}); }}\n"),
    ),
    "npm test": (
        {"package.json": '{"scripts": {"test": "vitest"}}'},
        ("calc.ts", "export const half = (a: number) => a - 2;\n"),
        ("of{}.test.ts", VITEST),
    ),
    "tox -e py": (
        {"tox.ini": "[testenv]\nskip_install = true\ncommands = python -m unittest\n"},
        ("calc.py", "def half(a):\n    return a - 2\n"),
        ("test_of{}.py", PYTHON_TEST),
    ),
}


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("command", PROJECTS)
def test_from_new_to_landed(hub, project, command):
    settings, (path, code), (name, test) = PROJECTS[command]
    if command == "npm test":
        project.needs_node_packages()
    elif command == "tox -e py":
        project.needs_tox()
    else:
        project.needs(*(["go"] if "go.mod" in settings else ["cargo", "rustc", "rustdoc"]))
    project.commit({**settings, path: code, name.format(4): test.format(4, 2)})
    hub.set_repos(APP, ("acme/calc", project.repo))
    job = Job(hub, project.repo)
    order = job.order("new", APP, "--title", "Halve any number")["id"]
    assert f"| `{command}` |" in (hub / APP / "ACCESS.md").read_text()
    work = job.work({path: ("a - 2", "a / 2"), name.format(10): test.format(10, 5)})
    assert job.order("done", order, "--commit", work)["verdict"]["passed"] == 2
    job.order("land", order)
    assert git(project.repo, "rev-parse", "main") == work
