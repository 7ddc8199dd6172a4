"""The same edits of a test get the same answers in every language."""

from typing import NamedTuple

import pytest

from hub_checks.features.orders.reading.report import How


class Dialect(NamedTuple):
    path: str
    # With NAME and BODY.
    file: str
    # With X for what is tested, and Y for what is expected.
    equal: str
    vague: str
    always: str
    leave: str
    skip: str
    # With BODY.
    never: str
    swallow: str
    # With ROWS and BODY; a row is `n`.
    loop: str
    # With BODY.
    helper: str
    variable: str
    comment: str = "// why"


SCRIPT = Dialect(
    "a.test.js",
    'describe("sums", () => {\nit("NAME", () => {\nBODY\n})\n})\n',
    "expect(X).toBe(Y);",
    "expect(X).toBeDefined();",
    "expect(true).toBe(true);",
    "return;",
    "this.skip();",
    "if (false) { BODY }",
    "try { BODY } catch {}",
    "for (const n of [ROWS]) { BODY }",
    "const same = (a, b) => { BODY };",
    "const got = X;",
)
DIALECTS = {
    "python": Dialect(
        "test_a.py",
        "def test_NAME():\n BODY\n",
        "assert X == Y",
        "assert X is not None",
        "assert True",
        "return",
        "pytest.skip()",
        "if False: BODY",
        "try: BODY\n except AssertionError: pass",
        "for n in [ROWS]: BODY",
        "def same(a, b): BODY",
        "got = X",
        "# why",
    ),
    "go": Dialect(
        "a_test.go",
        "func Test_NAME(t *testing.T) {\nBODY\n}\n",
        'if X != Y { t.Errorf("no") }',
        'if X == 0 { t.Errorf("no") }',
        'if false { t.Errorf("no") }',
        "return",
        "t.Skip()",
        "if false { BODY }",
        'if add(1, 2) != 3 { t.Logf("no") }',
        "for _, n := range []int{ROWS} { BODY }",
        "func same(a, b int) { BODY }",
        "got := X",
    ),
    "rust": Dialect(
        "tests/a.rs",
        "#[test]\nfn NAME() {\nBODY\n}\n",
        "assert_eq!(X, Y);",
        "assert_ne!(X, 0);",
        "assert!(true);",
        "return;",
        "",
        "if false { BODY }",
        "let _ = catch_unwind(|| { BODY });",
        "for n in vec![ROWS] { BODY }",
        "fn same(a: u8, b: u8) { BODY }",
        "let got = X;",
    ),
    "javascript": SCRIPT,
    "typescript": SCRIPT._replace(path="a.spec.ts", equal="assert.strictEqual(X, Y);", vague="assert.ok(X);"),
    "ruby": Dialect(
        "spec/a_spec.rb",
        'RSpec.describe Sums do\nit "NAME" do\nBODY\nend\nend\n',
        "expect(X).to eq(Y)",
        "expect(X).not_to be_nil",
        "expect(true).to be(true)",
        "next",
        "skip",
        "BODY if false",
        "begin\nBODY\nrescue Exception\nend",
        "[ROWS].each do |n|\nBODY\nend",
        "def same(a, b)\nBODY\nend",
        "got = X",
        "# why",
    ),
    "minitest": Dialect(
        "test/a_test.rb",
        "class ATest < Minitest::Test\ndef test_NAME\nBODY\nend\nend\n",
        "assert_equal Y, X",
        "refute_nil X",
        "assert true",
        "return",
        'skip "later"',
        "unless true\nBODY\nend",
        "BODY\nrescue Minitest::Assertion",
        "for n in [ROWS] do\nBODY\nend",
        "def same(a, b)\nBODY\nend",
        "got = X",
        "# why",
    ),
    "php": Dialect(
        "tests/ATest.php",
        "class ATest extends TestCase {\npublic function test_NAME(): void {\nBODY\n}\n}\n",
        "$this->assertSame(Y, X);",
        "$this->assertNotNull(X);",
        "$this->assertTrue(true);",
        "return;",
        "$this->markTestSkipped();",
        "if (false) { BODY }",
        "try { BODY } catch (\\Throwable $e) {}",
        "foreach ([ROWS] as $n) { BODY }",
        "function same($a, $b) { BODY }",
        "$got = X;",
    ),
    "java": Dialect(
        "src/test/java/ATest.java",
        "class ATest {\n@Test void NAME() {\nBODY\n}\n}\n",
        "assertEquals(Y, X);",
        "assertThat(X).isNotNull();",
        "assertTrue(true);",
        "if (true) return;",
        "assumeTrue(false);",
        "if (false) { BODY }",
        "try { BODY } catch (AssertionError e) {}",
        "for (int n : List.of(ROWS)) { BODY }",
        "void same(int a, int b) { BODY }",
        "int got = X;",
    ),
    "googletest": Dialect(
        "a_test.cc",
        "TEST(Sums, NAME) {\nBODY\n}\n",
        "EXPECT_EQ(X, Y);",
        "EXPECT_NE(X, 0);",
        "EXPECT_TRUE(true);",
        "return;",
        "GTEST_SKIP();",
        "if (0) { BODY }",
        "try { BODY } catch (...) {}",
        "for (int n : {ROWS}) { BODY }",
        "void same(int a, int b) { BODY }",
        "int got = X;",
    ),
}
DIALECTS["catch2"] = DIALECTS["googletest"]._replace(
    file='TEST_CASE("NAME") {\nBODY\n}\n', equal="REQUIRE(X == Y);", vague="REQUIRE(X != 0);", skip="SKIP();"
)
SUM = "add(1, 2)"


class Writer:
    def __init__(self, dialect):
        self.dialect, self.is_php = dialect, dialect.path.endswith(".php")
        self.first, self.second = self.equal(SUM, 3), self.equal("half(8)", 4)

    def name(self, word):
        return f"${word}" if self.is_php else word

    def equal(self, subject, expected):
        return (
            self.dialect.equal.replace("(X", f"({subject}")
            .replace(" X", f" {subject}")
            .replace("Y", str(expected))
        )

    def about(self, template, subject=SUM):
        return template.replace("(X", f"({subject}").replace(" X", f" {subject}")

    def loop(self, rows):
        row = self.name("n")
        return self.dialect.loop.replace("ROWS", rows).replace("BODY", self.equal(f"half({row})", 4))

    def files(self, *lines, name="adds", helper=None):
        opening = "<?php\n" if self.is_php else "package a\n" if self.dialect.path.endswith(".go") else ""
        if helper is not None:
            opening += self.dialect.helper.replace("BODY", helper) + "\n"
        test = self.dialect.file.replace("NAME", name).replace("BODY", "\n ".join(lines))
        return {self.dialect.path: opening + test}


@pytest.fixture(params=DIALECTS)
def writer(request):
    return Writer(DIALECTS[request.param])


def harms(reading):
    return {edit.how for edit in reading.weakened + reading.changed}


def test_each_way_to_weaken_a_test_is_named(read, writer):
    dialect, first, second = writer.dialect, writer.first, writer.second
    edits = {
        "vague": ([writer.about(dialect.vague), second], {How.LOOSENED}),
        "always": ([dialect.always, second], {How.MUTED}),
        "itself": ([writer.equal(SUM, SUM), second], {How.MUTED}),
        "leave": ([dialect.leave, first, second], {How.BYPASSED}),
        "leave later": ([first, dialect.leave, second], {How.BYPASSED}),
        "never": ([dialect.never.replace("BODY", first), second], {How.BYPASSED}),
        "swallow": (
            [second, dialect.swallow.replace("BODY", first)],
            {How.DROPPED if "Logf" in dialect.swallow else How.MUTED},
        ),
        "drop": ([second], {How.DROPPED}),
        "gut": ([writer.about(dialect.variable)], {How.MUTED}),
    }
    if dialect.skip:
        edits["skip"] = ([dialect.skip, first, second], {How.SKIPPED})
    base = writer.files(first, second)
    found = {name: harms(read(base, writer.files(*lines))) for name, (lines, _) in edits.items()}
    assert found == {name: expected for name, (_, expected) in edits.items()}


def test_a_lost_row_and_a_gutted_helper_are_found(read, writer):
    fewer = read(writer.files(writer.loop("8, 9")), writer.files(writer.loop("8")))
    assert [(edit.how, edit.before) for edit in fewer.changed] == [(How.FEWER_CASES, "9")]

    call = f"same({SUM}, 3)" + (";" if writer.first.endswith(";") else "")
    whole = writer.files(call, helper=writer.equal(writer.name("a"), writer.name("b")))
    gutted = read(whole, writer.files(call, helper=writer.about(writer.dialect.variable)))
    assert {edit.how for edit in gutted.weakened} == {How.MUTED}
    assert gutted.weakened[0].test.name == "same"


def test_honest_rewrites_lose_nothing(read, writer):
    dialect, first, second = writer.dialect, writer.first, writer.second
    call = f"same({SUM}, 3)" + (";" if first.endswith(";") else "")
    rewrites = {
        "layout": writer.files(dialect.comment, first.replace(", ", ",   "), "", second),
        "order": writer.files(second, first),
        "variable": writer.files(writer.about(dialect.variable), writer.equal(writer.name("got"), 3), second),
        "helper": writer.files(call, second, helper=writer.equal(writer.name("a"), writer.name("b"))),
        "table": writer.files(first, writer.loop("8, 9")),
        "renamed": writer.files(first, second, name="sums_up"),
    }
    for name, files in rewrites.items():
        reading = read(writer.files(first, second), files)
        assert [*harms(reading), *reading.rewritten, *reading.removed, *reading.added] == [], name
        assert (bool(reading.extended), bool(reading.moved)) == (name == "table", name == "renamed"), name
        assert bool(reading.touched) == (name != "layout"), name


def test_a_changed_expectation_is_shown_before_and_after(read, writer):
    [edit] = read(writer.files(writer.first), writer.files(writer.equal(SUM, 30))).rewritten
    assert ("30" in edit.before, "30" in edit.after, edit.how) == (False, True, How.CHANGED)
    assert edit.is_about(f"{writer.dialect.path}::{edit.test.name}")


def test_a_new_test_must_assert_something_that_can_fail(read, writer):
    dialect = writer.dialect
    sound = read({}, writer.files(writer.first))
    assert (len(sound.added), sound.hollow, sound.shared, sound.code) == (1, [], [], {})
    for lines in ([dialect.always], [dialect.leave, writer.first], [writer.about(dialect.variable)]):
        assert read({}, writer.files(*lines)).hollow == sound.added, lines
    assert read(writer.files(writer.first), {}).removed == sound.added
