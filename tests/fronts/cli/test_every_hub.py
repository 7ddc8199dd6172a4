import json
import shutil

import pytest
from support.hubs import APP
from support.shell import script, write


@pytest.mark.long
def test_all_runs_each_hubs_own_runtime_apart_and_goes_past_a_broken_or_moved_one(hub, tmp_path):
    hub.configure(name="first", env={"AWS_PROFILE": "first"})
    hub.set_state(APP, broken=["The export is down"])
    second, moved = hub.copy_to(tmp_path / "second"), hub.copy_to(tmp_path / "moved")
    for each, name in ((second, "second"), (moved, "third")):
        each.configure(name=name, env={})
        each.run("setup")
    moved.root.rename(tmp_path / "elsewhere")
    script(second / "bin/hub", 'echo "ran $* with [$AWS_PROFILE$AGENT_REMOTE_HOST]" >&2; exit 1')

    asked = hub.run("status", "--all", "--json", env={"AGENT_REMOTE_HOST": "box"}, code=1)
    first, broken, gone = sorted(json.loads(asked.stdout), key=lambda row: row["exit_code"])
    assert (first["root"], first["exit_code"]) == (str(hub.root), 0)
    assert "The export is down" in str(first["result"]["broken"])
    assert (broken["result"], broken["error"]) == (None, "ran status --json with []")
    assert (gone["name"], gone["exit_code"]) == ("third", 3)

    shutil.rmtree(second.root)
    write(tmp_path / "home/.local/state/agent-hubs/damaged", "{")
    assert "OK   hub.yml is valid" in hub.run("doctor", "--all", "-k", "config_is", code=3).stdout
    assert hub.run("list").stdout.count("moved or deleted") == 2
    assert [row["root"] for row in json.loads(hub.run("list", "--prune", "--json").stdout)] == [str(hub.root)]
    assert "1 broken" in hub.run("status", "--all", "--line").stdout
    assert "leave out --all" in hub.run("status", "--all", "--watch", code=2).stderr
    assert "not shown the others" in hub.session().run("list", code=1).stderr
