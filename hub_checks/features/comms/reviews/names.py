"""How a pull request is named, and whose are the hub's business."""

import re
from urllib.parse import urlsplit

from hub_checks.adapters.forges import links
from hub_checks.adapters.forges.values import OWNER, SEGMENT, PullRequest, Ref, parse_ref
from hub_checks.base import config
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.scanner.display import one_line

from . import sources
from .sources import DeskConnection, Source


def parse(text: str) -> Ref:
    """Read OWNER/REPO#NUMBER, which may follow its forge's prefix."""
    prefix, name = sources.split(text)
    if ref := parse_ref(name):
        return ref._replace(repo=prefix + ref.repo)
    raise _no_name(text)


def typed(hub: Hub, text: str, source: Source | None = None) -> Ref:
    """Read a name, or a link to a pull request or to a part of one, on `source` or any followed forge."""
    prefix, name = sources.split(text)
    link = links.parse(text)
    for forge, _, own_prefix in [source] if source else sources.followed(hub):
        if link and link.route in forge.routes:
            name = f"{link.repo.removeprefix(forge.own_server(hub).prefix)}#{link.number}"
        elif link or prefix not in ("", f"{forge.name}:"):
            continue
        if (ref := parse_ref(name)) and (forge.nests_owners or "/" not in ref.owner):
            return ref._replace(repo=own_prefix + ref.repo)
    raise _no_name(text)


def _no_name(text: str) -> UsageError:
    step = "write OWNER/REPO#NUMBER, or its link"
    return UsageError(f"{one_line(text, 80)!r} names no pull request", next_step=step)


def on_own_server(hub: Hub, text: str) -> Ref:
    """The pull request that was typed. A link must be to the hub's own server."""
    ref = typed(hub, text)
    if "://" in text:
        source = sources.of(hub, ref)
        require_same_server(source, text, require(source.connect(hub), ref).url)
    return ref


def require(connection: DeskConnection, ref: Ref, with_talk: bool = False) -> PullRequest:
    """Read a pull request that must exist."""
    if pull := connection.find(ref, with_talk):
        return pull
    raise HubError(f"{ref} does not exist, or {connection.me} may not see it")


def listed_owners(source: Source) -> list[str]:
    forge, owners = source.forge, source.settings.owners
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


def require_same_server(source: Source, typed: str, url: str) -> None:
    """Raise if a link was typed, and its server is not that of `url`, where the hub found that name."""
    wanted, asked = ((urlsplit(link).hostname or "").removeprefix("www.") for link in (typed, url))
    if wanted and wanted != asked:
        setting = f"{source.forge.server_setting} in {config.FILE}"
        raise HubError(f"{typed} is on {wanted}, but the desk works on {asked}", next_step=f"see {setting}")


def require_listed(hub: Hub, ref: Ref, me: str) -> None:
    """Raise unless the repo is the user's own or a listed owner's. Nothing is written anywhere else."""
    source, ref = sources.of(hub, ref), sources.bare(ref)
    if not any(map(ref.is_under, (me, *listed_owners(source)))):
        raise HubError(f"{ref.owner} is not among {source.forge.name}.owners in {config.FILE}")
