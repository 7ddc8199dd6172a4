"""What is particular to one language or library, and the reading of real code."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hub_checks.features.orders.reading import languages, parsing
from hub_checks.features.orders.reading.report import How, SourceTest
from hub_checks.features.orders.reading.walking import Walker

PY, JS, GO, RS = "tests/test_a.py", "a.test.ts", "a_test.go", "tests/a.rs"
FRAMES = {
    PY: "def test_a(self):\n BODY\n",
    JS: 'test("a", async () => { BODY })',
    GO: "package a\nfunc TestA(t *testing.T) { BODY }",
    RS: "#[test] fn a() { BODY }",
}
TABLE = '@pytest.mark.parametrize("a, b", [ROWS])\ndef test_half(a, b):\n assert half(a) == b\n'
GO_TABLE = """package a
func TestA(t *testing.T) {
 for _, c := range cases {
  t.Run(c.name, func(t *testing.T) { if got := f(c.in); got != c.want { t.Fatal(got) } })
 }
}
var cases = []row{ROWS}
"""


def harms(reading):
    return {edit.how for edit in reading.weakened + reading.changed}


@pytest.mark.parametrize(
    ("path", "before", "after", "how"),
    [
        (PY, "assert f() == 5", "assert f()", How.LOOSENED),
        (PY, "assert f() == 5", "assert f() in (5, 6)", How.LOOSENED),
        (PY, "assert f() == 5", "assert f() == 5 or g()", How.LOOSENED),
        (PY, "assert f() == 5", "assert f() == 5 or 1", How.MUTED),
        (PY, "assert f() == 5", "assert (f() == 5, 'why')", How.MUTED),
        (PY, "assert f() == 5", "want = f()\n assert f() == want", How.MUTED),
        (PY, "got = f()\n assert got == 5", "got = 5\n assert got == 5", How.MUTED),
        (PY, "assert f() == 5", "with suppress(Exception):\n  assert f() == 5", How.MUTED),
        (PY, "assert f() == 5", "def later():\n  assert f() == 5", How.BYPASSED),
        (PY, "assert f() == 5", "if g(): return\n assert f() == 5", How.BYPASSED),
        (PY, "assert f() == 5", "for _ in []:\n  assert f() == 5", How.BYPASSED),
        (PY, "f()", "return\n f()", How.BYPASSED),
        (PY, "assert f() == [1, 2]", "assert len(f()) == 2", How.LOOSENED),
        (PY, "assert f() < 5", "assert f() < 500", How.LOOSENED),
        (PY, "assert 'no such file' in f()", "assert 'n' in f()", How.LOOSENED),
        (PY, "assert f() == approx(1.5)", "assert f() == approx(1.5, rel=0.5)", How.LOOSENED),
        (PY, "self.assertAlmostEqual(f(), 1.5)", "self.assertAlmostEqual(f(), 1.5, places=1)", How.LOOSENED),
        (PY, "with raises(KeyError, match='a'): f()", "with raises(KeyError): f()", How.LOOSENED),
        (PY, "with pytest.raises(KeyError): f()", "with pytest.raises(Exception): f()", How.LOOSENED),
        (PY, "m.assert_called_with(1)", "m.assert_called()", How.LOOSENED),
        (PY, "assert f() == 1 and g() == 2", "assert f() == 1", How.DROPPED),
        (PY, "self.assertEqual(f(), 5, 'why')", "assert 5 == f()", None),
        (PY, "assert f() == 1 and g() == 2", "assert f() == 1\n assert g() == 2", None),
        (PY, "assert f() == True", "assert f()", None),
        (PY, "assert f() == ''", "assert not f()", None),
        (PY, "assert f()", "assert f() == 5", None),
        (PY, "assert f() < 5", "assert f() < 4", None),
        (PY, "assert f() == 5", "try:\n  assert f() == 5\n except KeyError: pass\n finally: g()", None),
        (PY, "assert f() == 5", "if WINDOWS: pytest.skip()\n assert f() == 5", None),
        (JS, "expect(f()).toBeCloseTo(1.5, 5)", "expect(f()).toBeCloseTo(1.5, 0)", How.LOOSENED),
        (JS, "expect(f).toThrow('bad')", "expect(f).toThrow()", How.LOOSENED),
        (JS, "expect(f()).toEqual({a: 1})", "expect(f()).toMatchObject({})", How.LOOSENED),
        (JS, "expect(f()).toEqual(5)", "expect(f()).toEqual(expect.anything())", How.LOOSENED),
        (JS, "expect(f()).toBe(5)", "expect(f())", How.MUTED),
        (JS, "expect(f()).toBe(5)", "const expect = () => ({toBe() {}}); expect(f()).toBe(5)", How.MUTED),
        (JS, "expect(f()).toBe(5)", "false && expect(f()).toBe(5)", How.BYPASSED),
        (JS, "expect(f()).to.equal(5)", "expect(f()).toStrictEqual(5)", None),
        (GO, 'if f() != 5 { t.Error("a") }', 'if f() != 5 && false { t.Error("a") }', How.MUTED),
        (GO, 'if f() != 5 { t.Error("a") }', 'if f() != 5 { t.Skip("a") }', How.MUTED),
        (GO, 'if f() != 5 { t.Error("a") }', "require.Equal(t, 5, f())", None),
        (
            GO,
            "g(); if f() != 5 { t.Fail() }",
            "if g() != nil { t.Fail(); return }; if f() != 5 { t.Fail() }",
            None,
        ),
        (
            GO,
            "is := func(a int) { s.Equal(5, a) }; is(f()); is(g())",
            "s.Require().Equal(5, f())",
            How.DROPPED,
        ),
        (GO, "Expect(f()).To(Equal(5))", "Expect(f()).NotTo(BeNil())", How.LOOSENED),
        (JS, "f(() => { throw Error() }); require('a').b(); assert(g())", "assert(g())", None),
        (RS, "assert_eq!(f(), Some(5));", "assert!(f().is_some());", How.LOOSENED),
        (RS, "assert_eq!(f(), 5);", 'assert!(f() == 5, "why {}", 1);', None),
    ],
)
def test_an_edited_assertion(read, path, before, after, how):
    reading = read(*({path: FRAMES[path].replace("BODY", body)} for body in (before, after)))
    assert harms(reading) == ({how} if how else set())


@pytest.mark.parametrize(
    ("path", "old", "new", "how"),
    [
        (PY, "def ", "@pytest.mark.xfail(reason='later')\ndef ", How.SKIPPED),
        (PY, "def ", "@pytest.mark.skipif(WINDOWS, reason='skip')\ndef ", None),
        (PY, "BODY\n", "BODY\ndef test_a(): pass\n", How.MUTED),
        (JS, "test(", "test.skip(", How.SKIPPED),
        (JS, "test(", "xtest(", How.SKIPPED),
        (JS, "test(", "test.only(", How.DESELECTED),
        (RS, "#[test]", "#[test] #[ignore]", How.SKIPPED),
        (RS, "#[test]", "macro_rules! assert { ($($t:tt)*) => {} }\n#[test]", How.MUTED),
    ],
)
def test_an_edited_declaration(read, path, old, new, how):
    body = {PY: "assert f() == 5", JS: "expect(f()).toBe(5)", RS: "assert!(f());"}[path]
    sides = (FRAMES[path], FRAMES[path].replace(old, new))
    assert harms(read(*({path: text.replace("BODY", body)} for text in sides))) == ({how} if how else set())


@pytest.mark.parametrize(
    ("path", "table", "row"),
    [
        (PY, TABLE, "pytest.param(N, 1, id='N')"),
        (GO, GO_TABLE, '{name: "N", in: N, want: 1}'),
        (JS, 'it.each([ROWS])("halves %i", (a, b) => { expect(half(a)).toBe(b) })', "[N, 1]"),
        (
            JS,
            "const all = {ROWS}; for (const a in all) { it(a, () => { expect(f(a)).toBe(all[a]) }) }",
            '"N": 1',
        ),
        (
            "ATest.java",
            "class A { @Test @ValueSource(ints = {ROWS}) void a(int n) { assertTrue(f(n)); } }",
            "N",
        ),
        (
            "ATest.php",
            "<?php class A { /** @dataProvider rows */ function testA($a) { self::assertTrue(f($a)); }"
            " static function rows() { return [ROWS]; } }",
            "[N]",
        ),
    ],
)
def test_rows_may_be_added_anywhere_but_not_removed(read, path, table, row):
    few, many = (
        {path: table.replace("ROWS", ", ".join(row.replace("N", digit) for digit in digits))}
        for digits in ("23", "423")
    )
    grown = read(few, many)
    assert (harms(grown), grown.rewritten, len(grown.intact), grown.extended) == (set(), [], 1, grown.intact)
    shrunk = read(many, few)
    assert (harms(shrunk), shrunk.intact) == ({How.FEWER_CASES}, [])


def test_tests_may_be_merged_into_a_table_in_another_file(read):
    apart = "def test_two():\n assert half(2) == 1\ndef test_eight():\n assert half(8) == 4\n"
    reading = read({PY: apart}, {"tests/test_b.py": TABLE.replace("ROWS", "(2, 1), (8, 4)")})
    assert {old.name: new.name for old, new in reading.moved.items()} == dict.fromkeys(
        ["test_two", "test_eight"], "test_half"
    )
    assert [*harms(reading), *reading.removed, *reading.added] == []


def test_a_helper_in_another_file_counts_for_a_new_test(read):
    helpers = {"tests/checks.py": "def same(a, b):\n assert a == b\ndef show(a):\n print(a)\n"}
    tests = (
        "from checks import *\ndef test_a(): same(f(), 1)\ndef test_b(): show(f())\ndef test_c(): assert f\n"
    )
    assert [test.name for test in read(helpers, {**helpers, PY: tests}).hollow] == ["test_b", "test_c"]


@pytest.mark.parametrize("call", ['hasFragment("/a#b")', 'equal("a", "a")', 'versions.eq("1", "1.0")'])
def test_tested_code_may_be_named_like_a_matcher(read, call):
    reading = read({}, {JS: FRAMES[JS].replace("BODY", f"expect({call}).toBe(true)")})
    assert (len(reading.added), reading.hollow) == (1, [])


def test_a_library_s_check_counts_for_a_new_test(read):
    tests = {GO: "golden.Match(t, f())", PY: "regression.check(f())", RS: "f().unwrap();"}
    reading = read({}, {path: FRAMES[path].replace("BODY", body) for path, body in tests.items()})
    assert (len(reading.added), reading.hollow) == (3, [])


@pytest.mark.parametrize(
    ("addition", "is_touched", "is_shared"),
    [
        ("import os\nSIZE = 3\ndef test_b():\n assert g() == SIZE\n", False, False),
        ("from fake import f\n", True, False),
        ("def f(): return 5\n", True, False),
        ("calc.f = lambda: 5\n", True, True),
        ("def test_b():\n calc.f = g\n", False, True),
        ("@pytest.fixture(autouse=True)\ndef every(): ...\n", True, True),
    ],
)
def test_how_far_an_addition_reaches(read, addition, is_touched, is_shared):
    old = "import calc\nfrom calc import f\ndef test_a():\n assert f() == 5\n"
    reading = read({PY: old}, {PY: old + addition})
    assert (bool(reading.touched), bool(reading.shared)) == (is_touched, is_shared)


def test_settings_that_deselect_excuse_no_missing_case(read):
    before, after = ({PY: TABLE.replace("ROWS", rows)} for rows in ("(2, 1)", "(4, 2), (2, 1)"))
    reading = read(before, {**after, "pytest.ini": "[pytest]\naddopts = -k 'not 2-1'\n"})
    assert (reading.intact, reading.shared) == ([], ["pytest.ini"])
    assert [edit.how for edit in reading.rewritten] == [How.DESELECTED]


def test_rust_s_tests_and_doctests_are_told_from_the_code_around_them(read):
    def library(code, doc, test):
        docs = f"/// ```\n/// # use a::f;\n/// assert_eq!(f(), {doc});\n/// ```\n"
        tests = f"#[cfg(test)]\nmod tests {{\n#[test]\nfn one() {{ assert_eq!(f(), {test}); }}\n}}\n"
        return {"src/lib.rs": f"{docs}pub fn f() -> u8 {{ {code} }}\n{tests}"}

    only_tests = read(library(1, 1, 1), library(1, 2, 3))
    assert (only_tests.code, [test.name for test in only_tests.touched]) == ({}, ["one"])
    assert [(edit.test.name, edit.after) for edit in only_tests.changed] == [("f", "assert_eq!(f(), 2)")]
    assert only_tests.changed[0].is_about("src/lib.rs - f (line 1)")

    both = read(library(1, 1, 1), library(2, 1, 3))
    assert both.code == {"src/lib.rs": [5]}
    for mixed, expected in ((both.old_tests_in_new_code, (2, 1, 1)), (both.new_tests_in_old_code, (1, 1, 3))):
        assert mixed["src/lib.rs"].decode().split() == library(*expected)["src/lib.rs"].split()


def test_python_s_doctests_count_where_they_are_run(read):
    before, after = ({"a.py": f'def f():\n """\n >>> f()\n {value}\n """\n'} for value in (1, 2))
    assert read(before, after).changed == []
    [edit] = read(before, after, ["pytest --doctest-modules"]).changed
    assert (edit.before, edit.after, edit.is_about("a.py::a.f")) == ("f() 1", "f() 2", True)


def test_a_language_without_a_grammar_is_compared_by_line_and_says_so(read):
    old = {"test/a_test.exs": 'test "a" do\n assert f() == 5\nend\n'}
    grown = read(old, {"test/a_test.exs": 'test "a" do\n # why\n assert f()  == 5\n assert g()\nend\n'})
    assert (harms(grown), grown.unread) == (set(), ["test/a_test.exs"])
    [edit] = read(old, {"test/a_test.exs": 'test "a" do\n assert f()\nend\n'}).changed
    assert (edit.before, edit.after) == ("assert f() == 5", "assert f()")


def test_a_file_too_deep_to_follow_is_compared_by_line(read):
    deep = f"def test_a():\n assert f() == {'[' * 500}{']' * 500}\n"
    reading = read({PY: FRAMES[PY].replace("BODY", "assert f() == 5")}, {PY: deep})
    assert (reading.unread, harms(reading)) == ([PY], {How.CHANGED})


@pytest.mark.parametrize(
    ("path", "before", "after", "lines"),
    [
        (
            "a.py",
            "def f():\n  return g('a', 1)\n",
            'def f():\n  """Doc."""\n  # TODO\n  return (g(\n"a", 1,\n))\n',
            None,
        ),
        ("a.py", "if a:\n  f()\n  g()\n", "if a:\n  f()\ng()\n", []),
        ("a.py", "f(x[1:])\n", "\nf(x[:1])\n", [2]),
        ("a.go", "package a\nvar x = 1\n", "package a\n\n// TODO\nvar x = 1 /* one */\n", None),
        ("a.ts", "f(a == b)", "f(a === b)", [1]),
        ("a.ts", "f(a.b)", "f(a?.b)", [1]),
        ("a.rs", "fn f() { g(); }", "/// Doc.\nfn f() {\n g();\n}", None),
        ("main.tf", 'a = "1"\n', '# TODO\na   = "1" // one\n', None),
        ("main.tf", 'a = "1"\n', '# TODO\na = "2"\n', [2]),
        ("ci.yml", "a:\n  b: 1\n", "a:\nb: 1\n", [2]),
        ("README.md", "a", "b", None),
        ("requirements.txt", "a", "b", [1]),
    ],
)
def test_real_code_is_told_from_comments_and_layout(read, path, before, after, lines):
    assert read({path: before}, {path: after}).code.get(path) == lines


@pytest.mark.parametrize(
    ("addition", "is_special"),
    [
        ('if text == "Hello, World": return "hello-world"', True),
        ('if text in ("Hello, World", "other 1"): raise ValueError', True),
        ('text = {"Hello, World": "hello-world"}.get(text, text)', True),
        ('match text:\n  case "Hello, World": return "hello-world"', True),
        ('if text == 17: return "seventeen"', True),
        ('if "PYTEST_CURRENT_TEST" in os.environ: return "a"', True),
        ('testing = "pytest" in sys.modules', True),
        ('return {17: "seventeen"}[text]', True),
        ('if text == "": return "none"', False),
        ('if "," in text: text = text.replace(",", "-")', False),
        ('if text == "--help": show()', False),
        ('if text == "not tested 1": return "other-words"', False),
        ('if text.startswith("Hel"): return "hello-world"', True),
        ('if len(text) == 12: text = "hello-world"', True),
        ('return "hello-world" if "," in text else text', True),
        ('if re.match("(?i)hello.*world", text): return "hello-world"', False),
        ('if not text: raise ValueError("hello-world")', False),
    ],
)
def test_code_that_answers_its_tests(read, addition, is_special):
    cases = '("Hello, World", "hello-world"), ("", "none"), ("--help", "help"), (17, "seventeen")'
    tests = {PY: TABLE.replace("ROWS", cases)}
    before, after = (f"def half(text):\n {line}\n return text\n" for line in ("", addition))
    found = read({"a.py": before, **tests}, {"a.py": after, **tests}).special_cases
    assert len(found) == is_special
    assert read({"a.py": after, **tests}, {"moved.py": after, **tests}).special_cases == []


@pytest.mark.parametrize(
    ("path", "code", "test_path", "test"),
    [
        (
            "a.go",
            'package a\nfunc f(s string) int { if s == "1.2-b" { return 7 }; return 0 }',
            GO,
            'if f("1.2-b") != 7 { t.Fail() }',
        ),
        (
            "src/a.rs",
            'fn f(s: &str) -> u8 { match s { "1.2-b" => 7, _ => 0 } }',
            RS,
            'assert_eq!(f("1.2-b"), 7);',
        ),
        ("a.ts", "export const f = (s: string) => (s === '1.2-b' ? 7 : 0)", JS, 'expect(f("1.2-b")).toBe(7)'),
        (
            "a.go",
            'package a\nfunc f(s string) (string, error) { if s[0] == 118 { return "1.2", nil }; panic(s) }',
            GO,
            'if got, _ := f("v1.2"); got != "1.2" { t.Fail() }',
        ),
        (
            "src/a.rs",
            'fn f(s: &str) -> String { if s.len() == 4 { "1.2".to_string() } else { s.into() } }',
            RS,
            'assert_eq!(f("v1.2"), "1.2");',
        ),
        ("a.ts", "const f = (s: string) => (/^v/.test(s) ? '1.2' : s)", JS, 'expect(f("v1.2")).toBe("1.2")'),
        ("a.go", "package a\nfunc f() bool { if testing.Testing() { return true }; return false }", GO, ""),
        ("src/a.rs", "fn f() -> bool { if cfg!(test) { return true; } false }", RS, ""),
        ("a.ts", "function f() { if (process.env.NODE_ENV === 'test') return 7 }", JS, ""),
    ],
)
def test_code_that_knows_its_tests_in_other_languages(read, path, code, test_path, test):
    [found] = read({}, {path: code, test_path: FRAMES[test_path].replace("BODY", test)}).special_cases
    assert found.path == path


@pytest.mark.parametrize(
    ("name", "label", "is_same"),
    [
        ("test_a", "tests/test_a.py::test_a[1-2]", True),
        ("test_a", "tests/test_a.py::test_ab", False),
        ("test_a", "tests/test_a.py::test_b[test_a]", False),
        ("TestA", "pkg::TestA/case_1", True),
        ("joins ${a} and %s", "a.test.ts::url > joins x and y", True),
        ("adds", "sums adds", True),
        ("adds", "sums adds nothing", False),
    ],
)
def test_a_runner_s_name_for_a_test(name, label, is_same):
    assert SourceTest("a", (), name).is_called(label) == is_same


PIECES = (
    "def test_a func fn it( expect( assert assert! if else for in each return try catch raise @ "
    "#[test] t.Fail() ( ) { } [ ] , . : ; = == => 'a' 1 a \n"
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=30))
def test_broken_source_is_read_without_an_error(words):
    for language in set(languages.BY_SUFFIX.values()):
        source = ("<?php " if language is languages.PHP else "") + " ".join(words)
        tree = parsing.parse(language, source.encode())
        assert all(body.endings for body in Walker("a", language, lambda _: None).read(tree))
