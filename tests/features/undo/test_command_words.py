import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub_checks.features.undo.command_words import only_reads, paths, split


@pytest.mark.parametrize(
    "command",
    [
        "git status && git --no-pager diff HEAD~1 2>&1 | head -20",
        "cd 'a b'; grep -rn '=> a|b' src 2>/dev/null | sort -u | wc -l",
        "sed -n '10,20p' a.py; find . -name '*.go'",
        "'/my hub/bin/hub' context app",
    ],
)
def test_a_command_that_only_reads(command):
    assert only_reads(command)


@pytest.mark.parametrize(
    "command",
    [
        "cat a>b",
        "ls; make",
        "echo a >/dev/null.txt",
        'echo "$(make)"',
        "cat <(make)",
        "ls # it's\nmake # isn't",
        "ls #\\\nmake",
        "find . -delete",
        "sed -n 1p -i a",
        "sed -n '1w b' a",
        "sort -o a a",
        "uniq a b",
        "git diff --output=a",
        "git -c core.pager=make log",
        "git branch -D a",
        "A=1 ./ls",
    ],
)
def test_a_command_that_may_write(command):
    assert not only_reads(command)


@given(st.lists(st.text("ab '\"\\;&|>$\n", min_size=1), min_size=1, max_size=5))
def test_quoted_words_are_read_as_the_shell_reads_them(words):
    assert split(shlex.join(words)) == [words]


def test_paths_follow_cd():
    assert paths("make; cd ../b && rm -r 'c d/e' --in=/f", "/top/a")[1:] == ["/top/b", "/top/b/c d/e", "/f"]
