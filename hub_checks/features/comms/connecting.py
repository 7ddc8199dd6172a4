"""Reaching the hub's chat service with the owner's token."""

from hub_checks.adapters import chat
from hub_checks.adapters.chat.protocol import Connection
from hub_checks.adapters.keyring import secret_store
from hub_checks.base import config
from hub_checks.base.hub import Hub


def to_chat(hub: Hub, may_wait: bool = True) -> Connection:
    token = secret_store.get(hub, chat.token_name(config.require(hub)))
    return chat.of_hub(hub).connect(hub, token.strip(), may_wait)
