import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.shell import commit, git, new_repo, write

from hub_checks.base.cache import save_caches
from hub_checks.base.hub import Hub
from hub_checks.model.notes import ages, markdown, stated_dates


def days_old(root, *paths):
    hub = Hub(str(root))
    times = ages.written_at(hub, list(paths))
    save_caches(hub)
    return [round((time.time() - times[path]) / 86400) for path in paths]


def dated(days_ago):
    return stated_dates.with_date("A fact.\n", time.time() - days_ago * 86400)


@pytest.fixture
def first(tmp_path):
    root = new_repo(tmp_path / "first", days_ago=400)
    commit(root, files={".gitignore": ".local\n", "a.md": "a", "b.md": "b", "c.md": dated(900)}, days_ago=300)
    return root


def test_a_fresh_clone_keeps_ages_through_edits_and_moves(first, tmp_path):
    commit(first, files={"b.md": "b, again"}, days_ago=200)
    git(first, "mv", "a.md", "moved.md")
    commit(first, days_ago=100)
    git(tmp_path, "clone", first, "second")
    assert days_old(tmp_path / "second", "moved.md", "b.md", "c.md") == [300, 200, 900]


def test_a_pulled_edit_is_as_old_as_its_commit_and_an_own_edit_is_new(first, tmp_path):
    git(tmp_path, "clone", first, second := tmp_path / "second")
    assert days_old(second, "a.md", "b.md") == [300, 300]
    commit(first, files={"a.md": "a, again"}, days_ago=50)
    git(second, "pull")
    write(second / "b.md", "mine")
    assert days_old(second, "a.md", "b.md") == [50, 0]


def test_a_stated_date_holds_until_the_note_is_edited(first):
    write(first / "new.md", dated(70))
    write(first / "future.md", dated(-70))
    write(first / "c.md", (first / "c.md").read_text() + "More.\n")
    assert days_old(first, "new.md", "future.md", "c.md") == [70, 0, 0]
    commit(first, days_ago=10)
    git(first, "clean", "-xdf")
    assert days_old(first, "new.md", "c.md") == [70, 10]


@given(
    st.sampled_from(["", "---\nname: a\n---\n", "\ufeff---\r\nmodified: never\r\n---\r\n", "---\n## A\n"]),
    st.text("ab:-# \n", max_size=20).map("Words{}".format),
    st.integers(10**9, 2 * 10**9),
)
def test_a_date_that_was_added_reads_back_and_the_body_stays(front, body, when):
    def as_read(text):
        return text.removeprefix("\ufeff").replace("\r\n", "\n")

    text = stated_dates.with_date(front + body, when)
    assert stated_dates.of_text(as_read(text)) == when
    assert stated_dates.with_date(text, when) == text
    bodies = [markdown.split_front_matter(as_read(each))[1].strip() for each in (text, front + body)]
    assert bodies[0] == bodies[1]
