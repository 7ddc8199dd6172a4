"""The servers that hold repos and their issues. Each kind has a folder, whose `FORGE` meets `Forge`."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from hub_checks.base.config_schema import Config

    from .protocol import DefaultForge, Forge, Settings

# Each forge's folder, and its section of hub.yml. GitHub is first, since it alone needs no library.
FORGES: dict[str, Callable[[Config], Settings]] = {
    "github": lambda values: values.github,
    "gitlab": lambda values: values.gitlab,
    "gitea": lambda values: values.gitea,
}
TITLES = {"github": "GitHub", "gitlab": "GitLab", "gitea": "Gitea"}
# Where a repo is that is named OWNER/NAME.
DEFAULT = "github"


def named(name: str = DEFAULT) -> Forge:
    forge: Forge = importlib.import_module(f"{__name__}.{name}").FORGE
    return forge


def default() -> DefaultForge:
    return cast("DefaultForge", named(DEFAULT))


def followed(values: Config) -> list[str]:
    """The forges for which hub.yml lists owners, or else the default one."""
    return [name for name, section in FORGES.items() if section(values).owners] or [DEFAULT]


def titles(values: Config) -> str:
    return " and ".join(TITLES[name] for name in followed(values))


def is_any_followed(values: Config) -> bool:
    return any(section(values).owners for section in FORGES.values())
