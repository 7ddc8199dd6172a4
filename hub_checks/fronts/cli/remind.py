import argparse
import re
import time

from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.model.notes import folders, reminder_editor, reminders, typed_times
from hub_checks.model.notes.folder_lookup import resolve_folder
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.notes.reminders import Reminder

from .output import add_json_option, show, warn

EXAMPLE = 'bin/remind ops/environments friday "Ask for the production window."'


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", help="a folder, or hub for the root; with none, all are listed")
    parser.add_argument("when", nargs="?", help="4h, 3d, 2w, tomorrow, friday or 2027-03-01, then any 14:30")
    parser.add_argument("text", nargs="*")
    parser.add_argument("--done", metavar="ID", help="take one off the list")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    viewer = Viewer.of_caller(hub)
    folder = resolve_folder(hub, args.folder) if args.folder else None
    if not viewer.sees(folder):
        raise UsageError(viewer.why_hidden(args.folder))
    scopes = [folder] if args.folder else None
    if args.done:
        done = reminder_editor.finish(viewer, args.done, scopes)
        show(args, _data(done), f"Done: {done.text}")
    elif args.when:
        is_time = re.compile(rf"(?:at )?{typed_times.CLOCK}(?: ?{typed_times.ZONE})?").fullmatch
        words = next((count for count in (4, 3, 2, 1) if is_time(" ".join(args.text[:count]))), 0)
        moment = typed_times.parse(" ".join([args.when, *args.text[:words]]))
        added = reminder_editor.add(hub, folder, moment, " ".join(args.text[words:]))
        show(args, _data(added), f"Reminder {added.id} reaches the brief from {added.due}.")
    else:
        problems: list[str] = []
        found = reminders.read(viewer, problems, scopes)
        lines = list(map(_line, found))
        show(args, list(map(_data, found)), "\n".join(lines) or "No reminders.")
        for problem in problems:
            warn(problem)
        return int(bool(problems))
    return 0


def _line(reminder: Reminder) -> str:
    return f"{reminder.id}  {reminder.due:<16}  {reminder.folder or folders.ROOT}: {reminder.text}"


def _data(reminder: Reminder) -> dict[str, object]:
    return {
        "id": reminder.id,
        "folder": reminder.folder or folders.ROOT,
        "due": reminder.due,
        "is_due": reminder.is_due(time.time()),
        "text": reminder.text,
    }
