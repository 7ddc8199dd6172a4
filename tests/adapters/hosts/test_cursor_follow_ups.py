"""Cursor counts follow-ups over a whole conversation, and by default drops the sixth."""

import json

from support.hubs import APP
from support.shell import git


def test_each_turn_is_checked_once_however_many_follow_ups_came_before(hub, home, tmp_path):
    checkout = hub.add_repo(APP, tmp_path / "infra")
    hub.run("connect", "cursor", "--checkout", checkout)
    [stop] = json.loads((home / ".cursor/hooks.json").read_text())["hooks"]["stop"]

    def hook(event, **fields):
        payload = {"conversation_id": "c1", "workspace_roots": [str(checkout)], **fields}
        return json.loads(hub.run("hook", "cursor", event, APP, stdin=json.dumps(payload)).stdout)

    hook("sessionStart")
    for turn in range(2):
        hook("beforeSubmitPrompt", prompt="go")
        git(checkout, "commit", "--allow-empty", "-m", f"Turn {turn}")
        assert f"Turn {turn}" in hook("stop", status="completed", loop_count=turn).get("followup_message", "")
        git(checkout, "commit", "--allow-empty", "-m", "In the follow-up")
        assert hook("stop", status="completed", loop_count=turn + 1) == {}
    assert stop["loop_limit"] is None
