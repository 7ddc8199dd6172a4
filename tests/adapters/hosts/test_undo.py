"""Each real client runs a script that destroys work in a scratch checkout, and is told how to get it back."""

import json
import re

import pytest
from support.hubs import APP
from support.pane import Pane
from support.shell import commit, wait_for, write


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot", "opencode"])
def test_a_failing_script_and_an_edit_are_undone(host, request, hub, tmp_path):
    agent = request.getfixturevalue(host)
    checkout = hub.add_repo(APP, tmp_path / "infra")
    commit(checkout, "Clean", {".gitignore": ".env\n", "clean.sh": "rm draft.py .env; exit 2"})
    for name in ("draft.py", ".env"):
        write(checkout / name, "A day's work.")
    agent.trust(checkout)
    agent.model.steps = [agent.shell("sh clean.sh"), agent.write_file(checkout / "new.py", "1\n"), "Done."]
    hub.run("work", APP, "--here", "--no-remote", "--host", host, "--", *agent.headless("go"))
    told = re.search(r"destroyed work .*: \.env, draft\.py\. .* undo (c-\w+) --yes", agent.model.saw())
    hub.wait_for_write_up()

    rows = json.loads(hub.run("undo", "--list", "--json", cwd=checkout).stdout)
    assert [row["files"] for row in rows] == [["new.py"], [".env", "draft.py"]]
    assert (rows[1]["id"], rows[1]["command"]) == (told[1], "sh clean.sh")
    hub.run("undo", told[1], "--yes")
    assert [path.read_text() for path in checkout.glob("*.py")] == ["A day's work."]
    assert not (hub / ".local/logs/hooks.log").exists()


def test_it_shows_its_plan_and_asks_first(hub, tmux, tmp_path):
    checkout, session = hub.add_repo(APP, tmp_path / "infra"), hub.session(APP)
    draft = write(checkout / "draft.py", "A day's work.")
    session.hook("PreToolUse", cwd=str(checkout), tool_name="Bash", tool_input={"command": "make clean"})
    draft.unlink()
    session.stop()
    write(checkout / "later.py", "The owner's.")
    refused = hub.run("undo", cwd=checkout, code=1)
    assert ("restore draft.py" in refused.stdout, "--yes" in refused.stderr) == (True, True)
    assert not draft.exists()
    pane = Pane.start(tmux, checkout, hub / "bin/hub", "undo")
    pane.wait_for("Go ahead?")
    pane.press("y", "Enter")
    wait_for(draft.exists)
    assert sorted(path.name for path in checkout.glob("*.py")) == ["draft.py", "later.py"]
