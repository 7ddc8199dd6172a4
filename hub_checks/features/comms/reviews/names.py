"""How a pull request is named, and whose are the hub's business."""

import re
from urllib.parse import urlsplit

from hub_checks.adapters import forges
from hub_checks.adapters.forges import links
from hub_checks.adapters.forges.protocol import Connection
from hub_checks.adapters.forges.values import OWNER, SEGMENT, PullRequest, Ref, parse_ref
from hub_checks.base import config
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.scanner.display import one_line


def parse(text: str) -> Ref:
    """Read OWNER/REPO#NUMBER."""
    if ref := parse_ref(text):
        return ref
    raise _no_name(text)


def typed(hub: Hub, text: str) -> Ref:
    """Read OWNER/REPO#NUMBER, or a link to a pull request on the hub's forge or to a part of one."""
    forge, name = forges.of_hub(hub), text
    if (link := links.parse(text)) and link.route in forge.routes:
        name = f"{link.repo.removeprefix(forge.own_server(hub).prefix)}#{link.number}"
    if (ref := parse_ref(name)) and (forge.nests_owners or "/" not in ref.owner):
        return ref
    raise _no_name(text)


def _no_name(text: str) -> UsageError:
    step = "write OWNER/REPO#NUMBER, or its link"
    return UsageError(f"{one_line(text, 80)!r} names no pull request", next_step=step)


def on_own_server(hub: Hub, text: str) -> Ref:
    """The pull request that was typed. A link must be to the hub's own server."""
    ref = typed(hub, text)
    if "://" in text:
        require_same_server(hub, text, require(forges.of_hub(hub).connect(hub), ref).url)
    return ref


def require(connection: Connection, ref: Ref, with_talk: bool = False) -> PullRequest:
    """Read a pull request that must exist."""
    if pull := connection.find(ref, with_talk):
        return pull
    raise HubError(f"{ref} does not exist, or {connection.me} may not see it")


def listed_owners(hub: Hub) -> list[str]:
    forge, owners = forges.of_hub(hub), forges.settings(config.require(hub)).owners
    setting = f"{forge.name}.owners in {config.FILE}"
    if not owners:
        raise HubError(
            f"the {forge.title} desk is off", next_step=f"list users or organizations under {setting}"
        )
    if wrong := [
        owner for owner in owners if not re.fullmatch(OWNER if forge.nests_owners else SEGMENT, owner)
    ]:
        raise HubError(f"{setting} holds {one_line(wrong[0], 80)!r}, which is no login")
    return [owner.lower() for owner in owners]


def require_same_server(hub: Hub, typed: str, url: str) -> None:
    """Raise if a link was typed, and its server is not that of `url`, where the hub found that name."""
    wanted, asked = ((urlsplit(link).hostname or "").removeprefix("www.") for link in (typed, url))
    if wanted and wanted != asked:
        setting = f"{forges.of_hub(hub).server_setting} in {config.FILE}"
        raise HubError(f"{typed} is on {wanted}, but the desk works on {asked}", next_step=f"see {setting}")


def require_listed(hub: Hub, ref: Ref, me: str) -> None:
    """Raise unless the repo is the user's own or a listed owner's. Nothing is written anywhere else."""
    if not any(map(ref.is_under, (me, *listed_owners(hub)))):
        raise HubError(f"{ref.owner} is not among {forges.of_hub(hub).name}.owners in {config.FILE}")
