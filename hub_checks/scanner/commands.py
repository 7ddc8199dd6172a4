"""Command lines and statements that take a password by a short option or by position."""

from __future__ import annotations

from hub_checks.base import quick_re as re

from . import words
from .alphabets import ALNUM, keeping
from .hits import RANK_SYNTAX, Hit, line_after, line_before
from .values import FAINT, LIKELY, STRONG, WEAK, is_token, strength

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .anchors import Anchors

_GLUED = b"mysql mysqldump mysqladmin mysqlsh mariadb mariadb-dump 7z 7za rar unrar"
# An option, and the programs to which it means a password.
_OPTIONS = {
    b"-p": _GLUED
    + b" sshpass mongo mongosh mongodump mongorestore mongoexport login cqlsh cypher-shell security",
    b"-P": b"sqlcmd bcp isql osql ipmitool zip unzip mosquitto_pub mosquitto_sub",
    b"-a": b"redis-cli valkey-cli redis-benchmark http https",
    b"-w": b"ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd add-generic-password",
    b"-k": b"openssl",
    b"-N": b"ssh-keygen",
    b"-A": b"snmpwalk snmpget",
    b"-X": b"snmpwalk snmpget",
    b"-c": b"snmpwalk snmpget",
    b"-u": b"curl lftp",
    b"-U": b"curl smbclient rpcclient",
}
# To these, or to others of the name, the option can mean something else.
_UNSURE = {b"login": LIKELY, b"security": LIKELY, b"zip": WEAK, b"unzip": WEAK, b"http": WEAK, b"https": WEAK}
_LONG_OPTIONS = (b"--user", b"--proxy-user")
_USER_THEN_PASSWORD = {
    b"curl": b":",
    b"http": b":",
    b"https": b":",
    b"lftp": b",",
    b"smbclient": b"%",
    b"rpcclient": b"%",
}
# A literal to search for, and what must match from there. The value starts where the match ends.
_POSITIONAL = (
    (b"identified ", rb"(?i)identified (?:with \w{1,40} )?by (?:password )?", WEAK),
    (
        b"htpasswd ",
        rb"htpasswd(?: -\w{1,4}){0,2}? -\w{0,3}b\w{0,3}(?: -\w)?(?: \S{0,80}[./]\S{1,80})? \S{1,40} ",
        WEAK,
    ),
    (b"rabbitmqctl ", rb"rabbitmqctl (?:add_user|change_password) \S{1,40} ", WEAK),
    (b"sqlplus ", rb"sqlplus (?:-\w )?\w{1,40}/(?=(\S{1,80})@)?", WEAK),
    (b"net use", rb"net (?:user \S{1,40}|use .{1,80}?/user:\S{1,60}) ", LIKELY),
    (b"securestring ", rb"(?i)securestring (?:-String )?", WEAK),
    (b"bearer ", rb"(?i)bearer ", None),
    (b"echo ", rb"echo (?:-[ne] )?[\"']?\w{1,40}:(?=([^\s\"']{1,80})[\"']? ?\| ?(?:sudo )?chpasswd)", WEAK),
    (
        b"echo ",
        rb"echo (?:-[ne] )?(?![\"']?\w{1,40}:)"
        rb"(?=\S{1,200} ?\|.{0,100}?(?:sudo -\w?S|-stdin|--with-token|kinit|passwd|secret))",
        LIKELY,
    ),
    (b"community ", rb"community (?:string )?(?=\S{1,80} (?:RO|RW|ro|rw)\b)", LIKELY),
    (b"auth ", rb"(?:(?<![^\n`])|(?<=cli )|(?<=> ))AUTH (?:[a-z]{1,20} )?", LIKELY),
    (b"secret ", rb"secret [07] ", LIKELY),
    (b"mc alias ", rb"mc alias set (?:\S{1,100} ){3}", LIKELY),
    (b":5432:", rb":5432:[\w*-]{1,64}:[\w*-]{1,64}:", WEAK),
)
_POSITIONAL_ANCHORS = tuple(anchor for anchor, _, _ in _POSITIONAL)
ANCHORS = (b" -", *_POSITIONAL_ANCHORS)
_ONLY_NAMES = keeping(ALNUM + b"_-")


def find(text: bytes, anchors: Anchors) -> Iterator[Hit]:
    for at in anchors.positions(b" -"):
        may_be_ours = text[at + 2 : at + 3].isalpha() or text.startswith(_LONG_OPTIONS, at + 1)
        if may_be_ours and (hit := _after_option(text, at + 1)):
            yield hit
    for anchor, pattern, needed in _POSITIONAL if anchors.has_any(_POSITIONAL_ANCHORS) else ():
        for at in anchors.positions(anchor):
            if _is_worth_compiling(text, at, anchor):
                yield from _after_pattern(text, at, pattern, needed)


def _is_worth_compiling(text: bytes, at: int, anchor: bytes) -> bool:
    """Three of the literals are everyday words."""
    if anchor == b"echo ":
        return b"|" in line_after(text, at, 220)
    if anchor == b"secret ":
        return text[at + 7 : at + 8].isdigit()
    return anchor != b"auth " or text.startswith(b"AUTH", at)


def _after_option(text: bytes, at: int) -> Hit | None:
    option, end = text[at : at + 2], at + 2
    if option not in _OPTIONS:
        spelling = text[at : at + 14].replace(b"=", b" ").partition(b" ")[0]
        is_cluster = spelling[1:].isalpha() and spelling.endswith(b"u")  # curl -su
        if not is_cluster and spelling not in _LONG_OPTIONS:
            return None
        option, end = b"-u", at + len(spelling) + 1
    behind = line_before(text, at, 240)
    for separator in (b"&&", b" | ", b"; "):
        behind = behind.rpartition(separator)[2]
    programs = _OPTIONS[option].split()
    program = next((word for word in behind.translate(_ONLY_NAMES).split() if word in programs), None)
    word = words.read(text, end) if program else None
    if not program or not word:
        return None
    if program == b"openssl" and text[end : end + 1] != b" ":
        return None  # Its other options are whole words after one dash.
    if program in _GLUED.split() and text[end : end + 1] == b" ":
        needed = STRONG  # After a space comes a database's name, unless the writer got it wrong.
    else:
        needed = _UNSURE.get(program, FAINT)
    start, value = word.start, word.value
    if program in _USER_THEN_PASSWORD:
        user, _, value = value.partition(_USER_THEN_PASSWORD[program])
        start, value = (start, user) if is_token(user) and len(value) < 2 else (start + len(user) + 1, value)
    return _hit(start, value) if strength(value) >= needed else None


def _after_pattern(text: bytes, at: int, pattern: bytes, needed: int | None) -> Iterator[Hit]:
    match = re.compile(pattern).match(text, at)
    word = match and words.read(text, match.end())
    if not match or not word:
        return
    if needed is None:  # A token, not a password.
        if is_token(word.value):
            yield words.hit("authorization-header", RANK_SYNTAX, text, word)
        return
    start, value = (match.start(1), match[1]) if match.lastindex else (word.start, word.value)
    is_sentence = match[0].startswith((b"identified", b"Identified")) and text[start - 1] != ord("'")
    if not is_sentence and strength(value) >= needed:
        yield _hit(start, value)


def _hit(start: int, value: bytes) -> Hit:
    return Hit("password-in-command", RANK_SYNTAX, start, start + len(value), value)
