"""The servers that hold repos and their issues. Each kind has a folder, whose `FORGE` meets `Forge`."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from hub_checks.base import config, venv

if TYPE_CHECKING:
    from hub_checks.base.config_schema import Config
    from hub_checks.base.hub import Hub

    from .protocol import DefaultForge, Forge, Settings

# Each forge's folder, and its section of hub.yml. GitHub is first, since it alone needs no library.
FORGES: dict[str, Callable[[Config], Settings]] = {
    "github": lambda values: values.github,
    "gitlab": lambda values: values.gitlab,
    "gitea": lambda values: values.gitea,
}
# Where a repo is that is named OWNER/NAME.
DEFAULT = "github"


def named(name: str = DEFAULT) -> Forge:
    forge: Forge = importlib.import_module(f"{__name__}.{name}").FORGE
    return forge


def default() -> DefaultForge:
    return cast("DefaultForge", named(DEFAULT))


def of_hub(hub: Hub) -> Forge:
    """The forge whose pull requests the desk follows."""
    name = followed(config.require(hub))[0]
    venv.load(hub)
    return named(name)


def settings(values: Config) -> Settings:
    """That forge's section of hub.yml. The forge itself is not loaded."""
    return FORGES[followed(values)[0]](values)


def followed(values: Config) -> list[str]:
    """The forges for which hub.yml lists owners. The desk follows the first."""
    return [name for name, section in FORGES.items() if section(values).owners] or [DEFAULT]
