import argparse

from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.model.notes import scaffold
from hub_checks.model.notes.folder_lookup import resolve_folder
from hub_checks.model.sessions import registry

from .output import write

EXAMPLE = "bin/hub archive projects/billing"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", help="it moves to archive/, with its notes and its agent")
    parser.add_argument("--restore", action="store_true", help="bring an archived folder back")


def run(hub: Hub, args: argparse.Namespace) -> int:
    if args.restore:
        write(f"Restored {scaffold.restore(hub, args.folder)}.")
        return 0
    folder = resolve_folder(hub, args.folder)
    if folder is None:
        raise UsageError("name a folder to archive, such as projects/billing")
    if folder in registry.live_folders(hub):
        raise HubError(f"a session is still working in {folder}", next_step="end it first")
    place = scaffold.archive(hub, folder)
    write(f"Moved {folder} to {place}. To undo: bin/hub archive --restore {place}")
    return 0
