"""Marking a journal entry or a memory as not for the client."""

import pytest
from support.bare_hubs import bare_hub
from support.hubs import APP
from support.shell import write

from hub_checks.fronts.cli.main import main
from hub_checks.model.notes import internal, markdown


@pytest.fixture
def root(tmp_path, home):
    write(bare_hub(tmp_path / "hub") / APP / "STATE.md", "")
    return tmp_path / "hub"


@pytest.mark.parametrize(
    ("words", "entry"),
    [
        ([APP, "Go slow", "--internal"], "[internal] Go slow"),
        ([APP, "--internal", "Go", "slow"], "[internal] Go slow"),
        (["--internal", APP, "Go slow"], "[internal] Go slow"),
        ([APP, "Go slow", "--internal", "--json"], "[internal] Go slow"),
        ([APP, "Go slow", "--json", "--internal"], "[internal] Go slow"),
        ([APP, "Go", "--internal", "slow"], "[internal] Go --internal slow"),
        ([APP, "Added the --internal flag"], "Added the --internal flag"),
    ],
)
def test_the_journals_flag_counts_wherever_it_stands(root, words, entry):
    assert main(str(root), ["journal", *words]) == 0
    assert next((root / "journal").iterdir()).read_text().endswith(f"{APP}\n{entry}\n")


def test_a_memory_can_become_internal_and_its_successors_stay_so(root):
    def is_internal(name, *words):
        assert main(str(root), ["remember", APP, name, *words]) == 0
        return internal.is_set(markdown.split_front_matter((root / APP / f"memory/{name}.md").read_text())[0])

    assert not is_internal("a", "One.")
    assert is_internal("a", "One.", "--internal")
    assert is_internal("a", "One.")
    assert is_internal("a", "Two.", "--replace")
    assert is_internal("b", "Three.", "--supersedes", "a")
    assert not is_internal("c", "Four.")


def test_typed_marks_count_and_the_everyday_word_does_not():
    marked = ["x [Internal]", "- **Internal:** x", "## Internal notes", "x #private", "> [!private] x"]
    assert all(map(internal.is_marked, [*marked, "(internal) x", "INTERNAL - x", "1. Confidential: x"]))
    plain = [
        "Internal DNS moved",
        "internal/poll: fix",
        "[internal](a.md)",
        "a.md#internal",
        "Private: 10.0.0.1",
    ]
    assert not any(map(internal.is_marked, plain))
