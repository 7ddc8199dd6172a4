"""What a clone keeps of its settings and its setup."""

from ..schema import Struct
from ..store import SET_ASIDE, Record


class Parsed(Struct):
    """hub.yml as it was last read. With an `error`, the `values` are the last good ones."""

    # Of hub.yml and Copier's answers.
    signatures: tuple[int, int] = (0, 0)
    values: dict[str, object] | None = None
    answers: dict[str, str] = {}
    # By variable: the pattern that it must match to override a key, and that in words.
    override_rules: dict[str, tuple[str, str]] = {}
    error: str | None = None
    is_newer: bool = False


class Allowed(Struct):
    """The hashes of the false alarms that the owner has confirmed in this clone."""

    digests: list[str]


class WaitingPrivate(Struct):
    """The private folders that a waiting change to hub.yml adds, or None if it cannot be read."""

    names: list[str] | None


class VenvHome(Struct):
    path: str


# Not in .local/, where deleting it would end away mode and the guard's own rules.
PARSED = Record("config.json", Parsed)
ALLOWED = Record("allowed.json", Allowed, SET_ASIDE, "the values that the owner allowed here", lock="allow")
WAITING_PRIVATE = Record("private-waiting.json", WaitingPrivate)
# Where this machine has a checkout, by its repo's name, and by `Repo.key` for one that was named for a row.
CHECKOUTS = Record(
    "checkouts.json", dict[str, str], SET_ASIDE, "the places of this clone's checkouts", lock="checkouts"
)
# In the venv: where it was made, and the optional requirements that it has.
VENV_HOME = Record("", VenvHome)
VENV_OPTIONAL = Record("", dict[str, bool])
