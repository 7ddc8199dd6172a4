import marshal
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.shell import PROJECT, run

from hub_checks.base import quick_re

PIECES = ["a", "É", r"\w", r"\b", ".", "[^b-d]", "(a|bc)", "(?P<one>b)", r"(?<!a)", "$", "(?i:k)"]
PATTERNS = st.lists(
    st.tuples(st.sampled_from(PIECES), st.sampled_from(["", "*", "+?", "{1,2}+"])).map("".join), max_size=5
).map("".join)
USE = """
import sys
from hub_checks.base import quick_re as re
re.PATH = sys.argv[1]
re._kept = re._read()
print(re.search(r"(?P<word>\\w+)!", "Oh, café!")["word"], re.findall(rb"\\d+", b"1 22"), "re" in sys.modules)
"""


def use(path):
    start = f"import sys; sys.path.append({str(PROJECT)!r})"
    return run(sys.executable, "-I", "-S", "-X", "utf8", "-c", start + USE, path).stdout.strip()


@given(PATTERNS, st.sampled_from([0, re.IGNORECASE, re.ASCII]), st.booleans(), st.text("abcKé É\n"))
def test_a_kept_pattern_is_the_one_that_re_compiles(pattern, flags, is_binary, text):
    pattern, text = (pattern.encode(), text.encode()) if is_binary else (pattern, text)
    try:
        theirs = re.compile(pattern, flags)
    except re.error:
        return
    ours = quick_re._sre.compile(*marshal.loads(quick_re._program(theirs, int(flags))))
    assert ours == theirs
    found, wanted = (
        [(m.regs, m.groupdict(), m.lastgroup) for m in one.finditer(text)] for one in (ours, theirs)
    )
    assert found == wanted


def test_its_flags_are_those_of_re():
    assert (quick_re.IGNORECASE, quick_re.ASCII) == (re.IGNORECASE, re.ASCII)


def test_only_the_first_run_imports_re(tmp_path):
    answers = [use(tmp_path / "patterns") for _ in range(2)]
    assert answers == ["café [b'1', b'22'] True", "café [b'1', b'22'] False"]


@pytest.mark.parametrize("kept", [b"", b"\xff\0junk", marshal.dumps(("3.0", {(rb"\d+", 0): b""})), None])
def test_a_damaged_foreign_or_unwritable_file_changes_no_answer(tmp_path, kept):
    path = tmp_path / "patterns"
    if kept is None:
        path.mkdir()
    else:
        path.write_bytes(kept)
    assert use(path) == "café [b'1', b'22'] True"
