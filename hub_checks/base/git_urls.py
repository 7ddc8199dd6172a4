"""The parts of a git remote's address."""

import re

ADDRESS = re.compile(r"(?:[\w+]+://(?:[^/]*@)?([^/:]*)(?::\d+)?|(?:[^/@]*@)?([^/:]+):)(.*)")


def host_and_path(location: str) -> tuple[str, str]:
    """A git URL's host and path, without any login. A local path has no host."""
    match = ADDRESS.fullmatch(location)
    host, path = (match[1] or match[2] or "", match[3]) if match else ("", location)
    return host.casefold(), path.rstrip("/").removesuffix(".git").strip("/")
