import difflib

from hypothesis import given
from hypothesis import strategies as st
from support.secrets import token
from support.shell import commit, git, new_repo

from hub_checks.flows.teams import dialogs
from hub_checks.fronts.board import diffs

LINES = st.lists(st.sampled_from(["-- a", "++ b", "", " ", "@@ -1 +1 @@", "diff x", "commit y", "\\", "<b>"]))


@given(LINES, LINES)
def test_each_changed_line_has_its_kind_and_its_place(before, after):
    body = difflib.unified_diff(before, after, "a/f", "b/f", lineterm="")
    lines = diffs.parse("\n".join(["commit abc Change", "diff --git a/f b/f", *body]))
    changed = [line for line in lines if line.kind in (diffs.ADD, diffs.CUT)]
    for line in changed:
        mark, side = ("+", after) if line.kind == diffs.ADD else ("-", before)
        assert (line.commit, line.path, line.text.unescape()) == ("abc", "f", mark + side[line.number - 1])
    assert sum(1 if line.kind == diffs.ADD else -1 for line in changed) == len(after) - len(before)


def test_odd_names_merges_secrets_and_settings_change_no_place(tmp_path):
    repo = new_repo(tmp_path / "code")
    git(repo, "config", "diff.noprefix", "true")
    start = git(repo, "rev-parse", "HEAD")
    git(repo, "switch", "-qc", "side")
    commit(repo, "Side", {"é x.txt": f"{token()}\nsecond\u200b\n", 'say "hi"': "1\n"})
    git(repo, "switch", "-q", "main")
    commit(repo, "Main", {"b": "1\n"})
    git(repo, "merge", "--no-commit", "side")
    commit(repo, "Merge", {"b": "1\nsmuggled\n"})
    lines = diffs.of_commits(diffs.Commits(str(repo), (f"{start}..HEAD",)))
    found = {
        (line.path, line.number, line.text.partition(":")[0]) for line in lines if line.kind == diffs.ADD
    }
    assert found >= {("é x.txt", 1, "+[masked"), ("é x.txt", 2, "+second\\u200b"), ("b", 2, "++smuggled")}
    assert ('say "hi"', 1, "+1") in found


def test_a_dialogs_choices_are_its_last_numbered_list():
    screen = "1. Read\n2. Write\n3. Test\n│ Proceed?  │\n│ ❯ 1. Yes   │\n│   2. No, and say why │"
    assert dialogs.choices(screen) == {"1": "Yes", "2": "No, and say why"}
    assert dialogs.choices("1. Read\n2. Write\nContinue? (y/n)") == {}


def test_a_dialog_is_another_once_its_command_or_choice_is_but_not_for_a_spinner():
    screens = [
        "rm build/\n● 1. Yes\n  2. No",
        "rm build/*\n● 1. Yes\n  2. No",
        "rm build/\n  1. Yes\n● 2. No",
    ]
    assert len(set(map(dialogs.fingerprint, screens))) == 3
    assert len({dialogs.fingerprint(f"{mark} Running ({n}s)") for n, mark in enumerate("●✻* ⠋")}) == 1
