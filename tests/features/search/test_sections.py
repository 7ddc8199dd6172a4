import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub_checks.features.search.sections import PASSAGE_CHARACTERS, split
from hub_checks.model.index import dates


def outline(text):
    return [(passage.line, passage.heading, passage.text) for passage in split(text)]


def test_markdown_as_it_is_written():
    text = "---\nname: db\ndescription: Sizing\n---\nTitle\n=====\none\n\n"
    text += "Part\n---\n```\n# no\n```\n### C# ###\n#tag\n"
    assert outline(text)[1:] == [
        (7, "db: Sizing > Title", "one"),
        (11, "db: Sizing > Title > Part", "```\n# no\n```"),
        (15, "db: Sizing > Title > Part > C#", "#tag"),
    ]


def test_a_heading_alone_is_kept_and_a_rule_is_no_heading():
    assert outline("# A\n## We chose Postgres\n## B\n- x\n---\ny") == [
        (2, "A > We chose Postgres", ""),
        (4, "A > B", "- x\n---\ny"),
    ]


@given(
    st.lists(
        st.sampled_from(["# h", "## i", "", "---", "```", "===", "text", "word " * 400, "x" * 3000]),
        max_size=12,
    )
)
def test_no_text_is_dropped_and_every_passage_knows_its_line(lines):
    passages = split("\n".join(lines))
    for passage in passages:
        assert len(passage.text) <= PASSAGE_CHARACTERS
        assert passage.text.split("\n")[0] in lines[passage.line - 1]
    for line in ("text", "word", "x" * 100):
        assert any(line in each for each in lines) == any(
            line in each.heading + each.text for each in passages
        )


@pytest.mark.parametrize(
    ("question", "day", "fit"),
    [
        ("on 3 May, 2026?", "2026-05-03", 1),
        ("May 3rd", "2019-05-09", 0.5),
        ("in March 2026", "2026-03-31", 1),
        ("on 2026-12-30", "2027-01-02", 0.5),
        ("on 2026-12-30", "2026-12-29", 0),
        ("yesterday", "1970-01-09", 1),
    ],
)
def test_dates_in_questions(question, day, fit):
    assert dates.in_question(question, 9 * 86400).fit(day) == fit


def test_may_is_not_always_a_month():
    assert dates.in_question("who may deploy", 0) is None
