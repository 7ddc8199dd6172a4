"""Finding the folder that someone means by a name or a path."""

import os

from hub_checks.base.errors import UsageError
from hub_checks.base.git_dirs import in_main_tree
from hub_checks.base.hub import Hub

from .folders import ROOT, containing, is_called, list_folders
from .privacy import Viewer


def resolve_folder(hub: Hub, name: str, viewer: Viewer | None = None) -> str | None:
    """The folder that a name or path means; None for the hub root.

    An error names only what `viewer` may see, by default the session that runs this command.
    """
    if name == ROOT:
        return None
    folders = list_folders(hub)
    if name in folders:
        return name
    matches = [folder for folder in folders if is_called(folder, name)]
    if len(matches) == 1:
        return matches[0]
    shown = list(filter((viewer or Viewer.of_caller(hub)).sees, folders))
    if len(matches := [folder for folder in matches if folder in shown]) == 1:
        return matches[0]
    if matches:
        raise UsageError(f"{name} could be {' or '.join(matches)}", next_step="say which")
    if os.path.isdir(name):
        if in_main_tree(os.path.realpath(name)) == hub.root:
            return None
        if (folder := containing(hub, name)) in folders:
            return folder
    import difflib

    close = difflib.get_close_matches(name, shown, 1)
    hint = f"did you mean {close[0]}?" if close else "bin/context lists them and bin/new makes one"
    raise UsageError(f"no folder {name}; {hint}")
