from support.hubs import APP
from support.slack import ME, TEAM


def test_the_draft_tool_checks_and_queues_and_needs_no_token(hub, tools):
    hub.session(APP).start()
    assert "not set up" in tools.refusal("draft", to=f"{TEAM} top-level", text="Hello")
    hub.configure(slack={"user": ME, "api_url": "http://127.0.0.1:9/api/"})
    assert "has no link" in tools.refusal("draft", to=f"{TEAM} top-level", text="See #12")
    assert "bin/hub approve a-" in tools("draft", to=f"{TEAM} top-level", text="Hello")
