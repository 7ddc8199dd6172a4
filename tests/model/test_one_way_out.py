"""Fronts and flows get text from the model's readers, which mask it and take the viewer.

Each exception is listed here with its reason.
"""

import ast
from fnmatch import fnmatchcase

import pytest
from support.secrets import token
from support.shell import PROJECT, write

from hub_checks.base.hub import Hub
from hub_checks.model import alerts, approvals
from hub_checks.model.monitor_table import Table
from hub_checks.model.notes import journal, masking, memory, reminders, state
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.open_alerts import open_alerts

PACKAGE = PROJECT / "hub_checks"
READS_A_FILE = {"open", "read_text", "read_bytes", "read_exactly"}
READS_FILES = {
    "flows/creating/*": "copies the template's and the client's files into a hub",
    "flows/importing/*": "copies an older hub's files",
    "flows/updating/*": "merges the template's files",
    "flows/ending/purge.py": "reads another hub's settings",
    "flows/reports/drafts.py": "reads a draft that the caller names, and masks it",
    "flows/reports/page.py": "reads the page's style",
    "flows/reports/remark_weights.py": "reads the runtime's own table",
    "flows/reports/template.py": "reads the report's template",
    "flows/scheduling/job_health.py": "reads a job's log",
    "flows/sessions/transcript*.py": "copies a transcript, which is never shown",
    "fronts/board/libraries.py": "reads a package's archive",
    "fronts/cli/before_setup.py": "reads the runtime's own source",
    "fronts/cli/comms*.py": "reads a draft that the caller names",
    "fronts/cli/completion.py": "reads the runtime's own script",
    "fronts/cli/scan.py": "scans the files that the caller names",
    "fronts/hooks/git_hooks.py": "gives the gate a commit's message",
}
MASKS = {"mask", "mask_note", "masked", "masked_all", "masked_with_label"}
MASKS_BY_ITSELF = {
    "flows/briefing/model.py": "scans all that it sends to a model",
    "flows/creating/*": "masks what it writes into notes from a checkout or an earlier memory",
    "flows/reports/*": "scans the whole document, which leaves the hub",
    "fronts/board/app.py": "masks errors",
    "fronts/board/rendering.py": "is the board's one way out",
    "fronts/cli/output.py": "masks errors",
}
# These are for features, which keep books on every folder.
SEES_EVERY_FOLDER = {"alerts.recorded", "alerts.stored", "approvals.pending"}
KEEPS_BOOKS = {
    "flows/scheduling/*": "only asks whether there are any",
    "flows/teams/*": "compares a team's own alerts",
}


def calls(path):
    """What a module calls, each as it is written: `name` or `owner.name`."""
    nodes = ast.walk(ast.parse(path.read_text()))
    return {ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)} - {"os.open"}


@pytest.mark.parametrize(
    ("names", "exceptions"),
    [(READS_A_FILE, READS_FILES), (MASKS, MASKS_BY_ITSELF), (SEES_EVERY_FOLDER, KEEPS_BOOKS)],
    ids=["files", "masks", "every folder"],
)
def test_fronts_and_flows_leave_text_to_the_readers(names, exceptions):
    users = {
        str(path.relative_to(PACKAGE))
        for layer in ("fronts", "flows")
        for path in (PACKAGE / layer).rglob("*.py")
        if any(call in names or call.rpartition(".")[2] in names for call in calls(path))
    }
    assert sorted(user for user in users if not any(fnmatchcase(user, line) for line in exceptions)) == []
    assert [line for line in exceptions if not any(fnmatchcase(user, line) for user in users)] == []


def everything(viewer, folder):
    """The text of each reader."""
    try:
        note = masking.read_note(viewer, f"{folder}/STATE.md")
    except FileNotFoundError:
        note = ""
    return {
        "note": note,
        "journal file": masking.read_note(viewer, "journal/2027-01-01.a.md"),
        "state": [found.sections for found in state.read_states(viewer, [folder])],
        "journal": [entry.text for entry in journal.newest_first(viewer, [])],
        "new entries": [entry.text for entry in journal.read_file(viewer, "2027-01-01.a.md")],
        "memory": [fact.description for fact in memory.read_memories(viewer, folder)],
        "reminders": [reminder.text for reminder in reminders.read(viewer, [], [folder])],
        "alerts": [alert.text for alert in open_alerts(viewer) if alert.kind == "test"],
        "approvals": [approval.summary for approval in approvals.visible(viewer)],
        "monitors": [row.text for row in Table(viewer.hub).states(viewer)],
    }


def test_every_reader_masks_and_shows_a_private_folder_only_to_its_own(tmp_path):
    hub, folder, secret = Hub(str(tmp_path)), "ops/pay", token(1)
    text = f"planted {secret}"
    write(tmp_path / folder / "PRIVATE.md", "")
    write(tmp_path / folder / "STATE.md", f"## Open\n- {text}\n")
    write(tmp_path / folder / "memory/fact.md", text)
    write(tmp_path / folder / "REMINDERS.md", f"- 2027-01-01: {text}\n")
    write(tmp_path / "journal/2027-01-01.a.md", f"## 09:00 UTC · {folder}\n{text}\n")
    write(tmp_path / "monitors/a.tsv", f"1\talert\t{folder}/monitors.d/up.sh\t1\tDOWN\t{text}\t1\n")
    alerts.replace(hub, "test", [alerts.new_alert("test", "", text, folder=folder)])
    approvals.add(hub, approvals.Approval("call", {}, text, folder, "one"))
    for reader, shown in everything(Viewer(hub, folder), folder).items():
        assert "planted [masked" in str(shown), reader
        assert secret not in str(shown), reader
    assert "planted" not in str(everything(Viewer(hub, "ops/other"), folder))
