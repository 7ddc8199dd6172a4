"""A credential file's keys and structure. Only what is known to be a key is shown, and all else is hidden."""

import json
import re
import sys

from hub_checks.base import files
from hub_checks.base.errors import HubError, UsageError
from hub_checks.scanner.scan import mask

HIDDEN = "***"
KEY = r"[A-Za-z_@/.][\w.@/-]{0,79}"
SECTION = r"\s*(?:\[\[?[\w .\"/-]{1,80}\]\]?|-----(?:BEGIN|END) [A-Z ]+-----|---|[][{}],?)\s*"
FIELD = rf"""(\s*(?:- +|export +)?["']?(?P<key>{KEY}(?::_\w+)?)["']?(?:\s*=\s*|:(?:\s+|$)))(?P<value>.*)"""
NETRC = r"\b(machine|login|password|account)\s+\S+"


def of_file(path: str) -> str:
    """The view of a file, or with `-` of standard input."""
    try:
        data = sys.stdin.buffer.read(files.MAX_TEXT_BYTES + 1) if path == "-" else files.read_bytes(path)
    except FileNotFoundError:
        raise UsageError(f"there is no {path}") from None
    if len(data) > files.MAX_TEXT_BYTES:
        raise HubError(f"the input is over {files.MAX_TEXT_BYTES / 1_000_000:g} MB")
    text = files.loosely_decoded(data)
    return f"({len(data)} bytes that are not text)" if "\0" in text else of_text(text)


def of_text(text: str) -> str:
    try:
        document = json.loads(text)
        shown = json.dumps(_hidden(document), indent=2, ensure_ascii=False)
    except (ValueError, RecursionError):
        shown = "\n".join(_lines(text))
    # A key may itself be a secret, as in a table of tokens.
    return mask(shown)[0]


def _hidden(value: object) -> object:
    if isinstance(value, dict):
        return {
            f"{HIDDEN}{at}" if _is_random(key) else key: _hidden(part)
            for at, (key, part) in enumerate(value.items())
        }
    if isinstance(value, list):
        return list(map(_hidden, value))
    return value if value in ("", None) else HIDDEN


def _lines(text: str) -> list[str]:
    shown: list[str] = []
    # What ends the value that is running over several lines: a quote or such, or a line this shallow.
    closing, depth = "", -1
    for line in re.split(r"\r\n?|\n", text.rstrip()):
        indent = line[: len(line) - len(line.lstrip())]
        if closing or (depth >= 0 and (len(indent) > depth or not line.strip())):
            is_closed = (
                not line.endswith("\\") if closing == "\\" else closing in line.replace(f"\\{closing}", "")
            )
            closing = "" if is_closed else closing
            continue
        depth, field = -1, re.fullmatch(FIELD, line)
        if not line.strip() or re.fullmatch(SECTION, line):
            shown.append(line)
            closing = "-----END" if "-----BEGIN" in line else ""
            shown += [HIDDEN] if closing else []
        elif (
            field and not _is_random(field["key"]) and not _is_padding(field["key"], field[1], field["value"])
        ):
            value = field["value"].strip()
            shown.append(field[1] + (value if value in ("", '""', "''", "{", "[") else HIDDEN))
            closing = _closing(value)
            depth = len(field[1]) - len(field[1].lstrip(" \t-")) if value not in ("", "{", "[") else -1
        elif re.match(rf"\s*{NETRC}", line):
            shown.append(indent + " ".join(f"{word} {HIDDEN}" for word in re.findall(NETRC, line)))
        else:
            shown.append(indent + "".join(re.findall(r"^(?:[#;]|- )", line.lstrip())) + HIDDEN)
    return shown


def _closing(value: str) -> str:
    if marker := re.match(r"<<-?(\w+)", value):
        return marker[1]
    for quote in ('"""', "'''", '"', "'", "`"):
        if value.startswith(quote):
            return "" if quote in value[len(quote) :].replace(f"\\{quote}", "") else quote
    if "-----BEGIN" in value and "-----END" not in value:
        return "-----END"
    return "\\" if value.endswith("\\") else ""


def _is_padding(key: str, start: str, value: str) -> bool:
    """Whether the line may be base64, whose end looks like a key with no value."""
    return (
        start.endswith("=")
        and value in ("", "=")
        and not (value == "" and re.fullmatch(r"[A-Z\d]*_[A-Z\d_]+|[A-Z]+", key))
    )


def _is_random(key: str) -> bool:
    """Whether a run of it mixes letters and digits as no name does."""
    runs = re.findall(r"[A-Za-z\d+]{12,}", key)
    return any(
        len(re.findall(r"\d+", run)) > 1 or len(re.findall(r"[a-z][A-Z]", run)) > len(run) / 5 for run in runs
    )
