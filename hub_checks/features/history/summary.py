"""What is known of a past session without reading its steps."""

from hub_checks.base.schema import Struct, Timestamp
from hub_checks.model.notes.folders import ROOT


class Summary(Struct):
    host: str
    # The host's own id.
    session: str
    # The folders that it ran for, latest first, or each that lists its checkout. A main session's is "hub".
    folders: list[str] = [ROOT]
    directory: str = ""
    started: Timestamp = 0.0
    ended: Timestamp = 0.0
    # The start of its first prompt.
    title: str = ""
    steps: int = 0
    # How many of its transcript's records could not be read.
    skipped: int = 0
    # The session that it was resumed or forked from, which holds the steps that they share.
    continues: str = ""
    # The signature that its transcript had when it was read.
    source: str = ""

    @property
    def folder(self) -> str | None:
        return None if self.folders[:1] in ([], [ROOT]) else self.folders[0]
