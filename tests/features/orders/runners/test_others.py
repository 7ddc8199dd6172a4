"""RSpec, PHPUnit, Maven, CTest and TAP."""

import os
from pathlib import Path

import pytest
from support.runners import message, outcomes
from support.shell import run

pytestmark = pytest.mark.slow
SPEC = """
    RSpec.describe "half" do
      it("is wrong") { expect(2).to eq(3) }
      context("of 4") { it { expect(2).to eq(2) } }
      xit("waits") {}
      it("is known") { pending; raise }
    end
"""
PHP = """
    <?php
    class HalfTest extends PHPUnit\\Framework\\TestCase {
        function testWrong() { $this->assertSame(3, 2); }
        function testRight() { $this->assertSame(2, 2); }
    }
"""
JAVA = """
    package calc;
    public class HalfTest {
        @org.junit.Test public void wrong() { org.junit.Assert.assertEquals(3, 2); }
        @org.junit.Test public void right() {}
    }
"""
DEBIANS = "/usr/share/maven-repo"
POM = """
    <project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>
    <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
    <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
    <build><plugins>{}</plugins></build></project>
"""
CMAKE = """
    cmake_minimum_required(VERSION 3.10)
    project(calc NONE)
    enable_testing()
    add_test(right true)
    add_test(wrong sh -c "echo not 3; false")
    add_test(off false)
    set_tests_properties(off PROPERTIES DISABLED ON)
"""
PERL = "use Test::More; is(2, 3, 'wrong'); ok(1, 'right'); SKIP: { skip 'no disk', 1 } done_testing;"


def test_rspec(project):
    project.needs("rspec")
    project.commit({"spec/a_spec.rb": SPEC, "spec/b_spec.rb": "require 'missing'"})
    with project.copy() as copy:
        check = copy.run("rspec --fail-fast spec/a_spec.rb")
        assert outcomes(copy.run("rspec")) == {"spec/b_spec.rb": "unloaded"}
    assert outcomes(check) == {
        "spec/a_spec.rb::half::is wrong": "failed",
        "spec/a_spec.rb::half::of 4::example": "passed",
        "spec/a_spec.rb::half::waits": "skipped",
        "spec/a_spec.rb::half::is known": "xfailed",
    }
    assert "expected: 3" in message(check, "spec/a_spec.rb::half::is wrong")
    assert "4 examples" in check.tail


def test_phpunit(project):
    project.needs("phpunit")
    project.commit({"tests/HalfTest.php": PHP, "new/NewTest.php": "<?php class NewTest extends Missing {}"})
    with project.copy() as copy:
        check = copy.run("phpunit --stop-on-failure tests")
        assert outcomes(copy.run("phpunit new")) == {"new/NewTest.php": "unloaded"}
    place = "tests/HalfTest.php::HalfTest"
    assert outcomes(check) == {f"{place}::testWrong": "failed", f"{place}::testRight": "passed"}
    assert check.runners == ["phpunit"]


@pytest.mark.long
def test_maven(project, tmp_path):
    project.needs("mvn")
    plugins = {
        name: f"{DEBIANS}/org/apache/maven/plugins/maven-{name}-plugin" for name in ("compiler", "surefire")
    }
    if not all(map(os.path.isdir, [*plugins.values(), f"{DEBIANS}/junit"])):
        pytest.skip("Debian's Maven plugins are not installed")
    run("cp", "-rs", DEBIANS, tmp_path / "jars")
    plugin = "<plugin><artifactId>maven-{}-plugin</artifactId><version>{}</version></plugin>"
    pom = POM.format(
        "".join(
            plugin.format(name, min(Path(path).glob("*/*.jar")).parent.name) for name, path in plugins.items()
        )
    )
    path = "src/test/java/calc/HalfTest.java"
    project.commit({"pom.xml": pom, path: JAVA})
    project.patch.setenv("MAVEN_OPTS", f"-XX:TieredStopAtLevel=1 -Dmaven.repo.local={tmp_path}/jars")
    command = "mvn -o compiler:testCompile surefire:test"
    with project.copy() as copy:
        check = copy.run(command)
        assert outcomes(check) == {
            f"{path}::calc.HalfTest::wrong": "failed",
            f"{path}::calc.HalfTest::right": "passed",
        }
        copy.write({path: JAVA.replace("{}", "{ missing(); }").encode()})
        assert outcomes(copy.run(command)) == {path: "unloaded"}


def test_ctest_behind_make(project):
    project.needs("cmake")
    project.commit({"CMakeLists.txt": CMAKE})
    check = project.run("cmake -B build && make -C build test")
    assert outcomes(check) == {"right": "passed", "wrong": "failed", "off": "skipped"}
    assert message(check, "wrong") == "not 3"


def test_tap_as_printed_and_behind_prove(project):
    project.needs("prove")
    project.commit({"t/a.t": PERL})
    expected = {"wrong": "failed", "right": "passed", "(unnamed)": "skipped"}
    with project.copy() as copy:
        assert outcomes(copy.run("perl t/a.t")) == expected
        assert outcomes(copy.run("prove")) == {f"t/a.t::{name}": word for name, word in expected.items()}
        assert copy.run("echo 1..2; echo ok 1").has_failed
