"""A checkpoint as the store has it."""

from hub_checks.base.schema import Struct

# What made a checkpoint's changes: a command or a served tool, an edit, an undo, or something else.
COMMAND, EDIT, UNDO, OUTSIDE = "command", "edit", "undo", "outside"


class Checkpoint(Struct):
    number: int
    id: str
    time: float
    maker: str
    # The session's address, and its folder.
    session: str
    folder: str | None
    # The command, or the tool's name. It is masked only once a session has ended.
    what: str
    # Between NULs: the files that an edit names, or the paths and contents that an undo is to restore.
    paths: bytes
    is_open: bool

    def folders(self) -> list[bytes] | None:
        """Where it changes files. None for anywhere."""
        if self.maker != EDIT:
            return None
        return [path[: path.rfind(b"/") + 1] for path in self.paths.split(b"\0")]
