"""Listing the live sessions."""

from hub_checks.base import schema
from hub_checks.base.errors import UnknownError
from hub_checks.base.records.wire import Peer
from hub_checks.features.peers import mirror
from hub_checks.features.peers.exchange import rounds
from hub_checks.features.peers.presence import roster
from hub_checks.features.peers.who import describe, everyone

from .call import Call, Result


class Sessions(Result):
    def __init__(self, call: Call, peers: list[Peer]) -> None:
        super().__init__(describe(call.hub, peers, call.caller.address))
        self.peers, self.data = peers, [schema.encode(peer) for peer in peers]
        if roster.caveat(call.hub) and mirror.is_automatic(call.hub):
            self.exit_code = UnknownError.exit_code


def who(call: Call) -> Sessions:
    """List the live sessions."""
    rounds.refresh(call.hub)
    return Sessions(call, everyone(call.hub, call.viewer))
