"""Expected failures."""

import errno

NOT_SET_UP = "this clone is not set up; run bin/setup"
NO_ROOM = "free some space, then repeat"
NOT_WRITABLE = "check its permissions and how it is mounted, then repeat"
NEXT_STEPS = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), NO_ROOM),
    **dict.fromkeys((errno.EROFS, errno.EACCES), NOT_WRITABLE),
}


class HubError(Exception):
    """A failure that the user can fix.

    Its class is its kind, and `subject` is the path, name or id that it is about: code goes by those.
    `problem` and `next_step` are only for people, who read them as one line.
    """

    exit_code = 1

    def __init__(self, problem: str = "", *, next_step: str = "", subject: str = "") -> None:
        super().__init__(f"{problem}; {next_step}" if next_step else problem)
        self.problem, self.next_step, self.subject = problem, next_step, subject

    @property
    def reason(self) -> str:
        """The message without its label or place, for a caller that puts its own in front."""
        return str(self)


class UsageError(HubError):
    exit_code = 2


class UnknownError(HubError):
    """The answer could not be found out, which is neither a pass nor a failure.

    `summary` says what failed, and `detail` is what another program said about it.
    """

    exit_code = 3

    def __init__(
        self, summary: str, detail: str | None = None, *, next_step: str = "", subject: str = ""
    ) -> None:
        problem = summary if detail is None else f"{summary}: {detail}"
        super().__init__(problem, next_step=next_step, subject=subject)
        self.summary = summary


def explain(error: Exception) -> str:
    """A HubError or an OSError in one line, with the next step."""
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"{cause}; {NEXT_STEPS[error.errno]}" if error.errno in NEXT_STEPS else cause
