"""What the screen keeps from both documents, whichever way it was written."""

import html
import shutil

import pytest
from support import client_weeks as past
from support.bare_hubs import bare_hub
from support.hubs import APP
from support.shell import write

from hub_checks.base.hub import Hub
from hub_checks.flows.reports import page, period, screen
from hub_checks.flows.reports.document import client_viewer
from hub_checks.flows.reports.handover import Handover
from hub_checks.flows.reports.report import Report

DAY = "2026-10-20"


@pytest.fixture
def root(tmp_path, home):
    write(bare_hub(tmp_path / "hub") / APP / "STATE.md", "")
    return tmp_path / "hub"


def documents(root):
    hub = Hub(str(root))
    days = period.chosen(hub, None, DAY, None, None)
    return Report(client_viewer(hub), days, with_hours=True), Handover(client_viewer(hub), 10)


@pytest.mark.parametrize(
    "mark", ["<!-- internal -->", "%% #internal %%", "<!--[Private]-->", r"\[internal\]"]
)
def test_a_mark_counts_in_a_comment_and_when_an_editor_has_escaped_it(root, mark):
    items = f"- LEAK {mark}\n- Shown <!-- internal: slow -->\n"
    write(root / APP / "STATE.md", f"## Open\n{items}## Staged {mark}\n- LEAK\n## Broken\n{mark}\n- LEAK\n")
    write(root / APP / "ACCESS.md", f"{mark}\n# Access\n## Machines\n- LEAK\n")
    write(root / APP / "memory/one.md", f"LEAK is blue. {mark}\n")
    past.note(root, f"{DAY} 10:00", APP, f"Moved LEAK {mark}")
    for document in documents(root):
        assert "LEAK" not in document.text
        assert "Shown" in document.text


def test_a_private_name_is_found_in_a_link_and_when_escaped(root):
    write(root / "projects/new_hires/STATE.md", "")
    write(root / "projects/new_hires/PRIVATE.md", "")
    items = ["See https://example.com/?file=projects%2Fnew_hires", "See /New%20Hires", r"See new\_hires"]
    write(root / APP / "STATE.md", "\n- ".join(["## Open", *items, "Shown"]))
    for document in documents(root):
        assert "hires" not in document.text.lower()
        assert "Shown" in document.text


@pytest.mark.parametrize("has_private_folders", [False, True])
def test_a_folder_that_is_gone_waits_for_one_release(root, has_private_folders):
    for folder in ["projects/hiring", "ops/pay"][: 1 + has_private_folders]:
        write(root / folder / "STATE.md", "")
        write(root / folder / "PRIVATE.md", "")
    past.order(root, f"{DAY} 10:00", "projects/hiring", "Rank the applicants")
    past.note(root, f"{DAY} 10:00", "projects/hiring", "Moved the interviews")
    write(root / APP / "STATE.md", "## Open\n- Finish projects/hiring\n- Mend ops/deploy\n")
    documents(root)
    shutil.rmtree(root / "projects/hiring")
    for document in (*documents(root), *documents(root)):
        assert not any(word in document.text for word in ("hiring", "applicants", "interviews"))
        assert "Mend ops/deploy" in document.text
        (held,) = set(document.screen.held)
    screen.release(Hub(str(root)), held)
    for document in documents(root):
        assert "Rank the applicants" in document.text
        assert "Finish projects/hiring" in document.text


def test_time_in_a_private_folder_counts_without_its_name(root):
    write(root / "projects/hiring/STATE.md", "")
    write(root / "projects/hiring/PRIVATE.md", "")
    past.hours(root, APP, f"{DAY} 10:00", 60)
    past.hours(root, "projects/hiring", f"{DAY} 13:00", 30)
    text = documents(root)[0].text
    assert "| app | 1:05 |\n| General | 0:35 |\n| **Total** | **1:40** |" in text
    assert "hiring" not in text


def test_an_orders_title_stays_text_on_both_pages(root):
    title = "Call __init__ with *a, *b* and <b>[c](https://example.com)"
    for state in ("landed", "open"):
        past.order(root, f"{DAY} 10:00" if state == "open" else f"{DAY} 09:00", APP, title, state)
    for document in documents(root):
        assert page.render(document.hub, document.text).count(html.escape(title)) == 2
