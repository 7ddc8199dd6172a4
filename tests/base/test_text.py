import shlex

from hypothesis import given
from hypothesis import strategies as st

from hub_checks.base.text import shell_word


@given(st.text() | st.text("aZ9_@%+=:,./-' $\n"))
def test_a_shell_word_is_quoted_as_shlex_quotes_it(text):
    assert shell_word(text) == shlex.quote(text)
