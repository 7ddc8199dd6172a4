from concurrent.futures import ThreadPoolExecutor

from support.hubs import APP

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.model.sessions import registry


def test_parallel_hooks_keep_each_others_changes(hub, start):
    start(hub, APP, "app")
    stop, tool = (registry.find(Hub(str(hub.root)), "app") for _ in range(2))
    stop.wakes = 3
    stop.asked.append("a commit")
    stop.save()
    tool.state = registry.BUSY
    tool.save()
    saved = registry.find(Hub(str(hub.root)), "app")
    assert (saved.wakes, saved.asked, saved.state) == (3, ["a commit"], registry.BUSY)


def test_a_late_hook_does_not_bring_an_ended_session_back(hub, start):
    app = start(hub, APP, "app")
    late = registry.find(Hub(str(hub.root)), "app")
    app.end()
    late.state = registry.BUSY
    late.save()
    app.after_tool(agent_id="background")
    app.hook("PreToolUse", agent_id="background", tool_name="Edit", tool_input={"file_path": "README.md"})
    assert hub.run("who").stdout == "No live session.\n"


def test_threads_can_replace_one_file_at_once(tmp_path):
    texts = [letter * 100_000 for letter in "abcd"] * 25
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda text: files.write_atomic(str(tmp_path / "file"), text), texts))
    assert (tmp_path / "file").read_text() in texts
