"""The servers that hold repos and pull requests. Each has a folder here, whose `FORGE` meets `Forge`."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from hub_checks.base import config

if TYPE_CHECKING:
    from hub_checks.base.config_schema import Config
    from hub_checks.base.hub import Hub

    from .links import PullLink
    from .protocol import Forge, Settings

# Each forge's folder, and its section of hub.yml. GitHub is last: any server may be an Enterprise one.
FORGES: dict[str, Callable[[Config], Settings]] = {
    "github": lambda values: values.github,
}
# Where a repo is that is named OWNER/NAME.
DEFAULT = "github"


def named(name: str = DEFAULT) -> Forge:
    forge: Forge = importlib.import_module(f"{__name__}.{name}").FORGE
    return forge


def every() -> list[Forge]:
    return [named(name) for name in FORGES]


def of_remote(url: str) -> Forge | None:
    """The forge that holds the repo at a git URL."""
    return next((forge for forge in map(named, FORGES) if forge.repo_at(url)), None)


def of_link(link: PullLink) -> Forge | None:
    """The forge that can be asked about a linked pull request."""
    return next((forge for forge in map(named, FORGES) if forge.is_own(link)), None)


def of_hub(hub: Hub) -> Forge:
    """The forge whose pull requests the hub follows."""
    return named(_followed(config.require(hub)))


def settings(values: Config) -> Settings:
    """That forge's section of hub.yml. The forge itself is not loaded."""
    return FORGES[_followed(values)](values)


def _followed(values: Config) -> str:
    return next((name for name, section in FORGES.items() if section(values).owners), DEFAULT)
