"""Which forge and server hold the repo that a remote or a link names."""

import importlib
import re
from collections.abc import Iterator

from hub_checks.base import venv
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

from . import DEFAULT, FORGES, named, servers, tokens
from .gaps import Blocked
from .links import PullLink
from .protocol import Forge, Repo
from .servers import Place, Server
from .values import REPO

PUBLIC = {"github.com": "github", "gitlab.com": "gitlab", "codeberg.org": "gitea", "gitea.com": "gitea"}
# These hold repos, and are none of ours.
OTHERS = re.compile(r"(.+\.)?(bitbucket\.org|dev\.azure\.com|visualstudio\.com|sr\.ht|amazonaws\.com)")
# The names that people give a public server in their ssh config, such as github-work or github.com-work.
ALIAS = r"(.+\.)?{host}([-_][^.]*)?|[^.]*{word}[^.]*"


def of_remote(hub: Hub, url: str, checkout: str = "", may_probe: bool = True) -> Repo | None:
    """The repo at a git URL, by the git and ssh settings of a `checkout`. None if no forge holds it.

    A server with no login is asked what it is, with no token. If it is silent, this raises `Blocked`.
    """
    written = servers.place_of(url)
    if written and (repo := _on_public_server(hub, written)):
        return repo
    real = servers.real_place(checkout or hub.root, url)
    if real and (repo := _on_public_server(hub, real)):
        return repo
    places = [place for place in dict.fromkeys([written, real]) if place and "/" in place.path]
    if repo := _on_known_server(hub, places) or (written and _by_alias(hub, written)):
        return repo
    if may_probe and real in places and real and not OTHERS.fullmatch(real.host):
        return _by_asking(hub, real)
    return None


def of_link(hub: Hub, link: PullLink) -> Repo | None:
    """The repo of a linked pull request or issue. None unless its server is public or has a login.

    Anyone can write a link, so this asks no server.
    """
    place = Place("https", link.host, link.repo)
    # Only GitHub has such links. Connecting then says how to sign in to that server.
    if link.route == "pull":
        return _repo(hub, DEFAULT, Server(f"https://{link.host}"), place)
    if OTHERS.fullmatch(link.host):
        return None
    repo = _on_public_server(hub, place) or _on_known_server(hub, [place])
    return repo if repo and link.route in repo.forge.routes else None


def at(hub: Hub, forge: str, server_url: str, name: str) -> Repo:
    """A repo again, from what was kept of it: `repo.forge.name`, `repo.server.url` and `repo.name`."""
    server = servers.parse(server_url)
    if forge not in FORGES or not server or not re.fullmatch(REPO, name):
        raise HubError(f"{name} at {server_url} is no repo on a forge")
    return Repo(_loaded(hub, forge).at(server), server, name.lower())


def _on_public_server(hub: Hub, place: Place) -> Repo | None:
    host = servers.web_host(place.host).removeprefix("www.")
    if host not in PUBLIC:
        return None
    return _repo(hub, PUBLIC[host], Server(f"https://{host}"), place._replace(host=host))


def _by_alias(hub: Hub, place: Place) -> Repo | None:
    for host in PUBLIC if place.scheme == "ssh" else ():
        # A company's own server is often called gitlab or gitea, and seldom github.
        word = "github" if host == "github.com" else re.escape(host)
        if re.fullmatch(ALIAS.format(host=re.escape(host), word=word), place.host):
            return _on_public_server(hub, place._replace(host=host))
    return None


def _on_known_server(hub: Hub, places: list[Place]) -> Repo | None:
    for name, known in _known_servers(hub, places):
        # Of two on one host, that with the longer sub-path is meant.
        for server in sorted(known, key=lambda server: (-len(server.prefix), server.url.startswith("http:"))):
            if repo := next(filter(None, (_repo(hub, name, server, place) for place in places)), None):
                return repo
    return None


def _known_servers(hub: Hub, places: list[Place]) -> Iterator[tuple[str, list[Server]]]:
    """Each forge's servers that the owner has chosen. The keyring is slow, and so asked last."""
    if not places:
        return
    for name in FORGES:
        hosts = dict.fromkeys(servers.web_host(place.host) for place in places)
        yield name, [server for host in hosts for server in _loaded(hub, name).chosen_servers(hub, host)]
    stored = tokens.stored_names(hub)
    for name in FORGES:
        yield name, list(filter(None, (tokens.server_in(name, secret) for secret in stored)))


def _by_asking(hub: Hub, place: Place) -> Repo | None:
    if place.scheme == "ssh":
        roots = [f"https://{servers.web_host(place.host)}"]
    else:
        parts = place.path.split("/")[:-2]
        roots = ["/".join([f"{place.scheme}://{place.host}", *parts[:end]]) for end in range(len(parts) + 1)]
    candidates = [_loaded(hub, name) for name in FORGES]
    # It needs the libraries, as most forges do.
    probing = importlib.import_module(f"{__package__}.probing")
    for server in filter(None, map(servers.parse, roots[:4])):
        try:
            if forge := probing.forge_at(server, candidates):
                return _repo(hub, forge.name, server, place)
        except HubError as error:
            why = f"could not tell which forge {place.host} is: {error.reason}"
            raise Blocked(f"{why}; try again, or sign in to it with gh, glab or tea") from None
    return None


def _repo(hub: Hub, forge_name: str, server: Server, place: Place) -> Repo | None:
    name = server.repo_at(place)
    if not name or not re.fullmatch(REPO, name):
        return None
    forge = _loaded(hub, forge_name)
    return Repo(forge.at(server), server, name) if forge.nests_owners or name.count("/") == 1 else None


def _loaded(hub: Hub, name: str) -> Forge:
    venv.load(hub)
    return named(name)
