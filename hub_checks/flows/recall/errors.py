"""The lines of a failed command's output that say what went wrong."""

from .common_words import has_subject, is_common
from .fit import sentences

# How much of each end of the output is read.
ENDS = 4000
LONGEST_LINE, MOST_LINES = 300, 3
SIGNS = (
    "error", "err!", "exception", "fatal", "panic", "fail", "denied", "refused", "cannot", "can't",
    "could not", "couldn't", "unable", "not found", "no such", "invalid", "unknown", "undefined", "timed out",
    "conflict",
)  # fmt: skip
# How the lines start and end that tools print around an error: advice, and the code that it is in.
ADVICE, OF_CODE = ("hint:", "Traceback ", "raise ", "throw "), ("{", ";")


def telling_lines(output: str) -> list[str]:
    """The lines that have a sign of an error, or else the last ones, without what differs between runs."""
    output = output if len(output) <= 2 * ENDS else f"{output[:ENDS]}\n{output[-ENDS:]}"
    text = "\n".join(map(_lasting, output.splitlines()))
    lines = [text[start:end] for start, end in sentences(text)]
    lines = [line for line in lines if not (line.startswith(ADVICE) or line.endswith(OF_CODE))]
    signed = [line for line in lines if any(sign in line.lower() for sign in SIGNS)]
    telling = list(filter(has_subject, dict.fromkeys(signed or lines[-MOST_LINES:])))
    # The cause tends to stand first or last, and a line that only says "task failed" has few words.
    chosen = dict.fromkeys([*telling[:MOST_LINES], *telling[-MOST_LINES:]])
    return sorted(chosen, key=_telling_words, reverse=True)[:MOST_LINES]


def _lasting(line: str) -> str:
    """A line without colours, directories, places in files, times and hashes."""
    first, *coloured = line[: LONGEST_LINE * 2].split("\x1b[")
    line = first + "".join(piece.lstrip("0123456789;")[1:] for piece in coloured)
    words = (word.rstrip("/").rpartition("/")[2] for word in line.split())
    return " ".join(word for word in words if not _varies(word))[:LONGEST_LINE]


def _varies(word: str) -> bool:
    """Whether it is like main.go:12:3, 09:30:01, 1.52s or a hash. A code such as 403 or E0499 is not."""
    word = word.strip("()[]'\",.:")
    is_place = ":" in word and word.rpartition(":")[2][:1].isdecimal()
    is_duration = word[:1].isdecimal() and word.endswith("s")
    return is_place or is_duration or sum(map(str.isdecimal, word)) > 5


def _telling_words(line: str) -> int:
    return sum(not is_common(word) for word in line.lower().split())
