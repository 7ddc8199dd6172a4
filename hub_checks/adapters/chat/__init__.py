"""The services in which people write to the owner. Each has a folder here, whose `CHAT` meets `Chat`."""

from __future__ import annotations

from hub_checks.base import config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hub_checks.base.config_schema import Config
    from hub_checks.base.hub import Hub

    from .protocol import Chat, Settings

# Each service's folder, and its section of hub.yml.
SERVICES: dict[str, Callable[[Config], Settings]] = {
    "slack": lambda values: values.slack,
}
DEFAULT = "slack"


def named(name: str = DEFAULT) -> Chat:
    # A hook would pay for importing importlib.
    service: Chat = __import__(f"{__name__}.{name}", fromlist=["CHAT"]).CHAT
    return service


def of_hub(hub: Hub) -> Chat:
    """The service that the hub is set up for, or else the default."""
    values = config.load(hub).values
    return named(_chosen(values) if values else DEFAULT)


def of_channel(channel: str) -> Chat | None:
    """The service whose channels have ids like this one."""
    return next((service for service in map(named, SERVICES) if service.is_channel(channel)), None)


def of_tool(tool: str) -> Chat | None:
    """The service that an agent's tool is a connector to. For any other tool, none is loaded."""
    return next((named(name) for name in SERVICES if name in tool.lower()), None)


def settings(values: Config) -> Settings:
    """The hub's service's section of hub.yml. The service itself is not loaded."""
    return SERVICES[_chosen(values)](values)


def is_on(section: Settings) -> bool:
    return bool(section.user or section.connector)


def token_name(values: Config) -> str:
    """The secret with which the hub itself reads and posts. Empty if it has no app to do that."""
    section = settings(values)
    return f"{_chosen(values)}-token" if section.user and not section.connector else ""


def _chosen(values: Config) -> str:
    return next((name for name, section in SERVICES.items() if is_on(section(values))), DEFAULT)
