"""Which past sessions a caller asks about."""

from hub_checks.adapters import hosts
from hub_checks.base.errors import UsageError
from hub_checks.features.history.queries import Scope
from hub_checks.model.notes import folders

from .call import Call


def scope_of(call: Call, folder: str, host: str, since: str, until: str, without: str = "") -> Scope:
    if host and host not in hosts.NAMES:
        raise UsageError(f"no host {host}", next_step=f"choose from {', '.join(hosts.NAMES)}")
    if folder:
        folder = folders.archived(call.hub, folder) or call.find_folder(folder) or folders.ROOT
    return Scope(call.viewer, folder, host, since, until, without)
