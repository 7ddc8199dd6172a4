"""Find the words and identifiers that announce a secret, and say what kind of value each one announces."""

from __future__ import annotations

from hub_checks.base import quick_re as re
from hub_checks.base.quick_functools import lru_cache

from .alphabets import ALNUM, LOWER, ONLY_LETTERS
from .anchors import Anchors
from .hits import line_before, positions
from .vocabulary import COMMON

# A password may be anything. A secret is a token or a strong password. A token is random. A bare "key" is
# usually no secret at all. A login is a user name with a password. A holder of secrets goes by a name.
PASSWORD, SECRET, TOKEN, KEY, LOGIN, PIN = "password", "secret", "token", "key", "login", "pin"
HOLDER = "holder"
KINDS = (PASSWORD, SECRET, TOKEN, KEY, LOGIN, PIN, HOLDER)

ANCHORS = (
    *b"pass pw secret token key cred auth login logon psk cookie sess phrase kennwort contrase senha".split(),
    *(
        b"pin",
        b"pat",
        b" code",
        b"seed",
        b"mnemonic",
        b"p/w",
        b"pswd",
        b"wachtw",
        b"parol",
        b"mdp",
        b"securestr",
    ),
)
_KINDS = {
    **dict.fromkeys(b"password passwords passwd passphrase pass pw pwd pword psk passcode".split(), PASSWORD),
    **dict.fromkeys(
        b"passwort kennwort passe contrase contrasena senha wachtwoord parola passord mdp pswd".split(),
        PASSWORD,
    ),
    **dict.fromkeys(b"secret credential apikey secretkey masterkey authkey".split(), SECRET),
    **dict.fromkeys(
        b"token pat accesskey accountkey privatekey authorization cookie sessionid".split(), TOKEN
    ),
    **dict.fromkeys(b"login logins logon creds cred credentials auth".split(), LOGIN),
    b"mnemonic": PASSWORD,
    b"key": KEY,
    b"pin": PIN,
}
_GLUED_ENDINGS = (b"password", b"passwd", b"secret", b"token", b"apikey", b"sessid", b"sessionid")
_GLUED_PASSWORDS = frozenset(
    b"requirepass masterauth storepass keypass dbpass pgpass sshpass rootpw bindpw".split()
)
_SECRET_KEYS = frozenset(
    b"""api secret access private master encryption license licence account app application auth admin
    subscription service shared preshared unseal hmac routing integration webhook signing functions
    client sdk write ingest""".split()
)
_PAIRS = {
    **dict.fromkeys((b"totp seed", b"otp seed", b"mfa seed", b"fa seed"), SECRET),
    **dict.fromkeys((b"recovery code", b"backup code", b"recovery codes", b"backup codes"), PASSWORD),
    **dict.fromkeys((b"scratch codes", b"emergency codes"), PASSWORD),
    **dict.fromkeys((b"recovery key", b"wifi key", b"wpa key"), PASSWORD),
    **dict.fromkeys((b"door code", b"alarm code", b"access code", b"unlock code", b"pin code"), PIN),
    **dict.fromkeys((b"pass phrase", b"seed phrase", b"recovery phrase", b"secure string"), PASSWORD),
}
_BEFORE_CODES = (b"recovery", b"backup", b"scratch", b"emergency", b"app", b"application", b"specific")
_HARMLESS_BEFORE = frozenset(
    b"""public pub publishable cache idempotency partition primary foreign sort row object kms gpg pgp host
    ssh page next continuation pagination sync cancel cancellation csrf xsrf design site dedup lock issue
    project lookup hash map query redis memcached dynamo dynamodb kafka jira request starting update
    confirmation change action import export s""".split()
)
_HARMLESS_AFTER = frozenset(
    b"""id ids name names file path dir url uri endpoint arn ref hash digest sha fingerprint type kind length
    len size count ttl expiry expires at version prefix policy field header env var stdin command cmd prompt
    label format pattern regex algorithm method mode provider store manager rotation reset user username
    pair vault ring alias error class service server host api time expiration signature""".split()
)
_PROTECTED = frozenset(b"encrypted sealed hashed wrapped".split())
_BEFORE_A_VERB = frozenset(
    b"""to can could will would should must may not just also now we i you they always simply tests checks all
    first second third next one""".split()
)
# Kubernetes' Secrets, which notes refer to by name.
_BEFORE_A_HOLDER = frozenset(
    b"""pull existing tls external sealed kubernetes registry cert certificate create created delete deleted
    get describe mount mounts mounted""".split()
)
_NEUTRAL_AFTER = frozenset(b"value string base b prod production staging dev old new".split())
_LOOK_ALIKES = (b"path", b"patch", b"patt", b"ping", b"pinn", b"passed", b"passi", b"keyw", b"tokeni")
_OTHER_SCRIPTS = (
    "пароль",
    "Пароль",
    "密码",
    "密碼",
    "パスワード",
    "비밀번호",
    "lösenord",
    "Lösenord",
    "hasło",
    "Hasło",
    "şifre",
    "Şifre",
)
_IDENTIFIER = ALNUM + b"_-."
_REACH = 48
_LONGEST_LABEL = 300
_ANCHORS_AS_TEXT = tuple(map(bytes.decode, ANCHORS))
_BY_TELLING_BYTE = [(max(word), word) for word in map(str.encode, _OTHER_SCRIPTS)]


class Name:
    """A word that may announce a secret.

    `exact` is false where other words follow the telling one, as in PASSWORD_ADMIN.

    `vendor` is true after a proper noun, as in "the Datadog key".
    """

    __slots__ = ("end", "exact", "kind", "spelling", "start", "vendor")

    def __init__(self, start: int, spelling: bytes, kind: str, exact: bool, vendor: bool) -> None:
        self.start = start
        self.end = start + len(spelling)
        self.spelling = spelling
        self.kind = kind
        self.exact = exact
        self.vendor = vendor

    def given_alone(self) -> Name:
        """Credentials with no user name are taken for a password."""
        is_credentials = self.spelling.lower().endswith((b"creds", b"credentials"))
        return Name(self.start, self.spelling, PASSWORD, True, False) if is_credentials else self


def find(text: bytes, anchors: Anchors) -> list[Name]:
    lowered = anchors.lowered
    names = []
    done = 0
    for at in anchors.positions(*ANCHORS):
        at += text[at] == ord(" ")
        if at < done or lowered.startswith(_LOOK_ALIKES, at):
            continue
        if lowered.startswith(b"p/w", at):
            names.append(Name(at, text[at : at + 3], PASSWORD, True, False))
            continue
        behind, ahead = text[max(0, at - _REACH) : at], text[at : at + _REACH]
        preceding = behind.rstrip(_IDENTIFIER)
        start = at - len(behind) + len(preceding)
        done = at + len(ahead) - len(ahead.lstrip(_IDENTIFIER))
        spelling = text[start:done].rstrip(b"_-.")
        previous = preceding[:-1].rpartition(b" ")[2] if preceding[-1:] == b" " else b""
        previous = previous.removesuffix(b"'s")
        kind, exact = _classify(spelling, previous)
        if not kind or _is_part_of_something_else(text, start):
            continue
        if spelling.lower() in (b"pwd", b"oldpwd") and text.startswith((b"=/", b": /"), done):
            continue  # The working folder.
        if text.startswith(("ña".encode(), b"\xf1a"), done):
            spelling = text[start : text.index(b"a", done) + 1]
        vendor = previous.istitle() and previous.lower() not in COMMON
        names.append(Name(start, spelling, kind, exact, vendor))
    return names if text.isascii() else sorted(names + _in_other_scripts(text), key=lambda name: name.start)


def in_label(label: str) -> list[Name]:
    text = label[:_LONGEST_LABEL].encode(errors="replace").replace(b"-code", b" code")
    # Most labels hold no anchor, which `in` on a string tells fastest.
    lowered = text.decode().lower()
    if text.isascii() and not [anchor for anchor in _ANCHORS_AS_TEXT if anchor in lowered]:
        return []
    return find(text, Anchors(text, ANCHORS))


def announces_codes(text: bytes, name: Name) -> bool:
    """Whether a name announces codes, as "recovery key" and "app password" do."""
    if name.kind != PASSWORD:
        return False
    phrase = text[max(0, name.start - 12) : name.end].lower().rstrip(LOWER)
    return phrase[:-1].endswith(_BEFORE_CODES)


def _in_other_scripts(text: bytes) -> list[Name]:
    # A search for one byte is far faster than one for a word, and most texts have none of these.
    spellings = [word for byte, word in _BY_TELLING_BYTE if byte in text]
    return [Name(at, word, PASSWORD, True, False) for word in spellings for at in positions(text, word)]


def _is_part_of_something_else(text: bytes, start: int) -> bool:
    if text.endswith(b":", 0, start):
        return b"arn:" in line_before(text, start, 100).rpartition(b" ")[2]
    return text.endswith((b"[masked: ", b"${", b"+"), 0, start) and not text.endswith(b"\n+", 0, start)


@lru_cache(maxsize=4096)
def _classify(spelling: bytes, previous: bytes) -> tuple[str, bool]:
    if spelling in (b"Pat", b"pat") or (spelling == b"PASS" and previous != b"export"):
        return (SECRET, False) if spelling == b"PASS" else ("", False)  # A test result, or a person.
    if spelling.lower().endswith(b"secret_id"):
        return TOKEN, True  # Vault's AppRole calls its password this.
    words = [b"".join(split(previous)[-1:]), *split(spelling)]
    if spelling in (b"pass", b"pin") and previous.lower() in _BEFORE_A_VERB:
        return "", False
    if sum(len(word) < 3 for word in words[1:]) > 3:
        return "", False  # A piece of a random string.
    for index in range(len(words) - 1, 0, -1):
        if kind := _kind(words[index - 1], words[index]):
            if not _PROTECTED.isdisjoint(words[1:index]):
                return "", False
            after = [word for word in words[index + 1 :] if word not in _NEUTRAL_AFTER]
            return (kind if _HARMLESS_AFTER.isdisjoint(after) else ""), not after
    return "", False


def split(spelling: bytes) -> list[bytes]:
    if spelling[1:].islower() or spelling.isupper() or not spelling:
        return spelling.lower().translate(ONLY_LETTERS).split()
    return [word.lower() for word in re.findall(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", spelling)]


def _kind(before: bytes, word: bytes) -> str:
    if word in _GLUED_PASSWORDS:
        return PASSWORD
    kind = _PAIRS.get(before + b" " + word) or _KINDS.get(word, "")
    if not kind and word.endswith(_GLUED_ENDINGS):
        kind = PASSWORD if b"passw" in word else TOKEN
    if kind in (KEY, TOKEN) and before in _HARMLESS_BEFORE:
        return ""
    if word == b"secrets" or (word == b"secret" and before in _BEFORE_A_HOLDER):
        return HOLDER
    if word in (b"keys", b"tokens") and (before in _SECRET_KEYS or not before):
        return TOKEN if before or word == b"tokens" else KEY
    if word == b"token" and before == b"client":
        return KEY  # Most often a UUID that makes a request idempotent.
    return SECRET if kind == KEY and before in _SECRET_KEYS else kind
