from hypothesis import given
from hypothesis import strategies as st

from hub_checks.flows.sessions.page import Page

LINES = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 900), st.sampled_from(["x", "y ", " "])))


@given(LINES, st.integers(800, 3000))
def test_counting_the_lines_that_have_no_room_shows_the_same_lines_and_numbers(lines, cap):
    whole, quick = Page("Title"), Page("Title")
    for rank, size, letters in lines:
        whole.add(rank, "## Heading", letters * size, "items", limit=500)
        if rank >= 2 and quick.is_full(cap, 2):
            quick.leave_out("items", "", 1)
        else:
            quick.add(rank, "## Heading", letters * size, "items", limit=500)
    assert quick.render(cap, "all") == whole.render(cap, "all")


def test_a_page_is_full_only_of_lines_that_rank_as_high():
    page = Page("Title")
    page.add(2, "", "x" * 1001, "items")
    page.leave_out("orders", "ops/ci", 7)
    assert (page.is_full(1000, 1), page.is_full(1000, 2)) == (False, True)
    assert page.render(1000, "all").endswith("Left out: items (1); orders (7 in ops/ci). To see it: all")
