"""Whether anyone can read a repo: by what its forge says, and by asking for it with no login."""

import http.client
import re
import ssl
import urllib.error
import urllib.parse
import urllib.request

from hub_checks.base import git
from hub_checks.base.errors import HubError
from hub_checks.base.git_urls import host_and_path
from hub_checks.base.hub import Hub

from . import locating, servers
from .values import Visibility as Visibility

SECONDS = 5
ADVERTISEMENT = "application/x-git-upload-pack-advertisement"
# How the list of refs begins on a server that only hands out files.
PLAIN_LISTING = re.compile(rb"[0-9a-f]{40,64}\trefs/")
# 403 is no answer: a proxy or a rate limit says that of a public repo too.
NEEDS_LOGIN, NOT_FOUND = 401, 404


def by_its_forge(hub: Hub, url: str) -> Visibility:
    """What the forge says, if the owner has signed in to it."""
    try:
        repo = locating.of_remote(hub, url, may_probe=False)
    except (HubError, ImportError):  # The gates also run in a clone that has no libraries yet.
        return Visibility.UNKNOWN
    return repo.forge.visibility(hub, repo.name) if repo else Visibility.UNKNOWN


def to_a_stranger(repo: str, url: str) -> Visibility:
    """Whether a stranger can read `url`. `repo` is the clone whose proxy and ssh settings lead there."""
    host, path = host_and_path(url)
    scheme = url.partition("://")[0].lower() if "://" in url else "ssh"
    # No forge serves a folder of this machine, or one in a home folder.
    if not host or scheme == "file" or (scheme == "ssh" and path.startswith("~/")):
        return Visibility.PRIVATE
    if scheme == "git":
        return Visibility.PUBLIC  # That protocol has no login.
    if scheme in ("http", "https"):
        place = url.partition("://")[2].partition("/")
        addresses = [f"{scheme}://{place[0].rpartition('@')[2]}/{place[2]}"]
        private = {NEEDS_LOGIN, NOT_FOUND}
    elif "ssh" in scheme and "::" not in url.partition("[")[0]:
        page = web_address(servers.ssh_host(repo, host), path)
        # The address is a guess, so "not found" proves nothing.
        addresses, private = [f"https://{page}", f"http://{page}"], {NEEDS_LOGIN}
    else:
        return Visibility.UNKNOWN
    for address in addresses:
        try:
            return Visibility.PUBLIC if _lists_refs(repo, address) else Visibility.UNKNOWN
        except urllib.error.HTTPError as error:
            return Visibility.PRIVATE if error.code in private else Visibility.UNKNOWN
        except (OSError, ValueError, http.client.HTTPException) as error:
            if isinstance(getattr(error, "reason", error), TimeoutError):
                break
    return Visibility.UNKNOWN


def web_address(host: str, path: str) -> str:
    """Where a forge serves, without the scheme, the repo that has this ssh host and path."""
    if host == "ssh.dev.azure.com":
        project, _, name = path.removeprefix("v3/").rpartition("/")
        return f"dev.azure.com/{project}/_git/{name}"
    return f"{servers.web_host(host)}/{urllib.parse.quote(path, safe='/~%')}.git"


def _lists_refs(repo: str, address: str) -> bool:
    """Ask as git does, but not through git, which has many ways to add a login. A sign-in page is no list."""
    proxy = git.ask(repo, "config", "--get-urlmatch", "http.proxy", address)
    proxies = dict.fromkeys(("http", "https"), proxy) if proxy else None
    # Nothing secret is sent, and a forge with its company's own certificate must be asked too.
    any_certificate = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    any_certificate.check_hostname, any_certificate.verify_mode = False, ssl.CERT_NONE
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler(proxies), urllib.request.HTTPSHandler(context=any_certificate)
    )
    request = urllib.request.Request(
        f"{address.rstrip('/')}/info/refs?service=git-upload-pack", headers={"User-Agent": "git/agent-hub"}
    )
    with opener.open(request, timeout=SECONDS) as response:
        is_smart = response.headers.get_content_type() == ADVERTISEMENT
        return is_smart or PLAIN_LISTING.match(response.read(100)) is not None
