import pytest
from support.runners import message, outcomes

from hub_checks.features.orders.runners import results

pytestmark = pytest.mark.slow
LIB = """
    mod parts;
    /// ```
    /// assert_eq!(calc::half(4), 2);
    /// ```
    pub fn half(a: i32) -> i32 { a / 2 }
"""
PARTS = """
    #[cfg(test)]
    mod tests {
        #[test] fn wrong() { println!("test other ... ok"); assert_eq!(crate::half(4), 3); }
        #[test] #[ignore = "slow"] fn ignored() {}
        #[test] #[should_panic] fn panics() { panic!() }
    }
"""
FILES = {
    "Cargo.toml": '[workspace]\nmembers = ["calc"]\n',
    "calc/Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    "calc/src/lib.rs": LIB,
    "calc/src/parts.rs": PARTS,
    "calc/tests/outer.rs": "#[test] fn halves() { assert_eq!(calc::half(4), 2); }",
}
OUTER = "calc/tests/outer.rs::halves"
EXPECTED = {
    "calc/src/parts.rs::tests::wrong": "failed",
    "calc/src/parts.rs::tests::ignored": "skipped",
    "calc/src/parts.rs::tests::panics": "passed",
    OUTER: "passed",
    "calc/src/lib.rs::half::(doctest)": "passed",
}


@pytest.mark.long
def test_cargo_and_its_kept_builds_test_the_code_of_each_copy(project):
    project.needs("cargo", "rustc", "rustdoc")
    sound = project.commit(FILES)
    check = project.run("cargo test -q | tail -1")
    assert outcomes(check) == EXPECTED
    assert "left: 2" in message(check, "calc/src/parts.rs::tests::wrong")
    project.commit({"calc/src/lib.rs": LIB.replace("a / 2", "a / 4")})
    only = [results.Test("calc/tests/outer.rs", "", "")]
    with project.copy() as copy:
        assert copy.run("ls target/debug/deps/libcalc*").code == 0
        assert outcomes(copy.run("cd calc && cargo test", only=only)) == {OUTER: "failed"}
        copy.switch(sound)
        assert outcomes(copy.run("cargo test --test outer -- --nocapture")) == {OUTER: "passed"}
        copy.write({"calc/tests/outer.rs": b"#[test] fn new() { calc::missing(); }"})
        assert outcomes(copy.run("cargo test --test outer")) == {"calc/tests/outer.rs": "unloaded"}
    assert not (project.repo / "target").exists()
