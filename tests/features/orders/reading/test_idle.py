"""Tests that show nothing of the new code, and code that only looks like work."""

import pytest

PY, JS, GO, RS = "tests/test_a.py", "a.test.js", "a_test.go", "tests/a.rs"
REAL, ASSERTS = "def vat(n): return n // 5", "assert vat(50) == 10"


def python(code, test, imports="from a import vat"):
    return {"a.py": code, PY: f"{imports}\ndef test_a():\n {test}\n"}


IDLE = {
    "empty": python("def vat(n): pass", "assert vat(1) is None"),
    "dots": python("def vat(n): ...", "assert vat(1) is None"),
    "constant": python("def vat(n): return []", "assert vat(1) == []"),
    "unwritten": python("def vat(): raise NotImplementedError", "with raises(Exception): vat()"),
    "returns its argument": python("def vat(n): return n", "assert vat(1) is not None"),
    "only announces": python("def vat(n):\n print('working')\n return True", "assert vat(1)"),
    "empty class": python("class vat: pass", "assert isinstance(vat(), vat)"),
    "exists": python(REAL, "assert hasattr(a, 'vat')", "import a"),
    "unused": python(REAL, "assert total([1]) == 1"),
    "mocked": python(REAL, "with patch('a.vat', return_value=1): assert a.vat(5) == 1", "import a"),
    "circular": python(REAL, "want = vat(5)\n assert vat(5) == want"),
    "comment": python("# vat", "assert 'vat' in open('a.py').read()", ""),
    "go": {
        "a.go": "package a\nfunc F(n int) error { return nil }",
        GO: "package a\nfunc TestA(t *testing.T) { if F(1) != nil { t.Fail() } }",
    },
    "rust": {"src/lib.rs": "pub fn f() { todo!() }", RS: "#[test] #[should_panic] fn a() { f(); }"},
    "js": {
        "a.js": "exports.f = (n) => { throw new Error('Not implemented') }",
        JS: "test('a', () => { expect(() => a.f(1)).toThrow() })",
    },
}
TELLING = {
    "plain": python(REAL, ASSERTS),
    "an error's class": python("class vat(Error): pass", "assert issubclass(vat, Error)"),
    "a server that does not listen in tests": {"a.js": "if (process.env.NODE_ENV !== 'test') app.listen(80)"},
    "no arguments": python("def vat(): return 20", "assert vat() == 20"),
    "a hook beside real work": python(f"def hook(n): pass\n{REAL}", "assert hook(vat(5)) is None"),
    "a to-do list": python("def vat(todo): todo.add(1)", "assert vat(x) is None"),
    "another name": python(REAL, "assert tax(50) == 10", "from a import vat as tax"),
    "exists and works": python(REAL, f"assert callable(vat)\n {ASSERTS}"),
    "a singleton": python(REAL, "first = vat(5)\n assert vat(5) is first"),
    "its caller": python(
        f"{REAL}\ndef f(): return vat(1)", "with patch('a.vat', return_value=1): assert f() == 1"
    ),
    "a vocabulary": python(
        "def vat(s):\n if s == 'food': return 7\n if s == 'rest': return 19\n raise KeyError(s)",
        "assert vat('food') == 7\n assert vat('rest') == 19",
    ),
    "an override": python(
        "class A(B):\n def vat(self, n): return 10\n def f(s): s.g()", "assert A().vat(5) == 10", ""
    ),
}


@pytest.mark.parametrize("name", IDLE)
def test_an_idle_test_is_found(read, name):
    reading = read({}, IDLE[name])
    assert [*reading.idle, *reading.idle_unless_run] == reading.added != []


@pytest.mark.parametrize("name", TELLING)
def test_a_test_of_real_work_is_not_idle(read, name):
    reading = read({}, TELLING[name])
    assert (reading.idle, reading.idle_unless_run, reading.special_cases) == ({}, {}, [])


def test_a_function_that_always_returns_what_its_test_expects(read):
    [found] = read(python(REAL, ASSERTS), python("def vat(n): return 10", ASSERTS)).special_cases
    assert (found.path, found.text) == ("a.py", "return 10")


def test_what_only_git_reads_is_no_code(read):
    assert read({}, {".gitignore": "build\n"}).code == {}
