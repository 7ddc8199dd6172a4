"""Drafting a message to the client's chat."""

from typing import Annotated

from hub_checks.features.comms import drafts, sending

from .call import About, Call, Result
from .inputs import Name


def draft(
    call: Call, to: Annotated[Name, About('"CHANNEL_ID reply TS" or "CHANNEL_ID top-level"')], text: str
) -> Result:
    """Queue a Slack message for the hub to check and send."""
    return Result(sending.submit(call.hub, call.caller, drafts.new(to, text)).line())
