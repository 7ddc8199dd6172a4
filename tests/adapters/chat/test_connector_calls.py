import pytest

from hub_checks.adapters import chat
from hub_checks.adapters.chat.values import ToolCall

CALL = {"channel_id": "C012", "thread_ts": "1761000100.000200", "message": "Hello"}


def test_a_connectors_names_for_its_arguments_are_understood():
    service = chat.of_tool("mcp__Slack__send_message")
    harmless = {"unfurl_links": True, "blocks": None}
    assert service.tool_call(CALL | harmless) == ToolCall("C012", "1761000100.000200", "Hello")
    assert chat.of_tool("mcp__jira__add_comment") is None


@pytest.mark.parametrize(
    "more", [{"reply_broadcast": True}, {"text": "Other words"}, {"message": ["Hello"]}, {"channel_id": ""}]
)
def test_a_call_that_asks_for_more_than_a_draft_can_is_no_drafts(more):
    assert chat.named("slack").tool_call(CALL | more) is None
