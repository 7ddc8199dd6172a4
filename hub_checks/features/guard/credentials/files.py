"""Which files hold credentials. A name says where to look, and the content decides."""

from __future__ import annotations

import os

from hub_checks.base import files
from hub_checks.base import quick_re as re
from hub_checks.base.git_dirs import git_dir, work_tree
from hub_checks.base.hub import Hub

MOST_BYTES, MOST_INDEX_BYTES = 256_000, 100_000_000
# Credential files lie near the top of a project, so a search of a big tree is followed only this far.
MOST_DEPTH, MOST_FOLDERS = 4, 120
SKIPPED = (
    "node_modules", "vendor", "venv", "target", "dist", "build", "__pycache__", ".git", ".venv", ".hub",
    ".local", ".cache",
)  # fmt: skip
# Files that exist to hold credentials.
MADE_FOR_THEM = (
    r"(?:.*\.)?env(?:rc)?(?:[._-].*)?|\.dev\.vars|(?:.*[._-])?credentials?(?:\.(?:json|toml|csv|db|\w*bak))?"
    r"|id_(?:[rd]sa|ecdsa|ed25519)[\w-]*|[._](?:netrc|pgpass|npmrc|pypirc|htpasswd|s3cfg|my\.cnf|[\w-]*(?:token|secret)s?)"
    r"|.*\.(?:key|pem|ppk|p8|p12|pfx|jks|keystore|tfstate(?:\.backup)?)|kubeconfig|.*\.kubeconfig"
)
SPEAKS_OF_THEM = (
    r"secret|token|passw|credential|(?<![a-z])(?:auth|creds|keys?|apikey|sa)(?![a-z])|tfvars|service.?account"
)
CREDENTIAL_FOLDERS = (
    "/.ssh/",
    "/.aws/",
    "/.kube/",
    "/.docker/",
    "/.azure/",
    "/.config/",
    "/secrets/",
    "/.secrets/",
)
SETTINGS = r"\.?[^.]*|.*\.(?:json|ya?ml|toml|ini|cfg|cnf|conf|config|properties|xml|local)"
# Code and prose speak of secrets, and samples stand in for them.
CODE = (
    ".md", ".rst", ".html", ".css", ".py", ".pyi", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".go", ".rs",
    ".rb", ".java", ".kt", ".swift", ".c", ".h", ".cpp", ".cs", ".php", ".ex", ".tf", ".sql", ".vue", ".lock",
    ".pub", ".crt", ".png", ".svg",
)  # fmt: skip
SAMPLE = r"(?:.*[._-])?(?:example|sample|template|tmpl|tpl|dist|defaults|schema|enc)(?:\.\w+)?"
SECRET_FIELD = (
    r"""(?i)(?:secret|token|passw(?:or)?d|pass(?:phrase)?|pwd|(?<!public_)(?<!publishable_)key|credentials?|auth"""
    r"""|salt|dsn|pat)(?:[_-]?(?:base|data|value|\d))?["']?[ \t]*[:=][ \t]*["']?([^\s"',]*)"""
)
# A private key, the login in a URL, and a line of .netrc.
SECRET_FORM = (
    r"PRIVATE KEY( BLOCK)?-----|PuTTY-User-Key|://[^\s/:@]*:[^\s/@$<{]+@|(?:^|\s)password[ \t]+[^\s=:]+\s*$"
)
STAND_IN = r"(?i)|[$<{%\[(|>#~/].*|\./.*|true|false|null|none|[01]|x{3,}|\*+|\.{3}|change.?me|todo|your[_-].*|(?:op|vault)://.*|ENC\[.*"


def is_made_for_them(path: str) -> bool:
    """Whether the name alone says so. That is all there is to go by when the file cannot be seen."""
    name = os.path.basename(path).lower()
    is_named = re.fullmatch(MADE_FOR_THEM, name) or path.endswith((".kube/config", ".docker/config.json"))
    is_public = re.search(r"cert|chain|public|^ca\b", name) and "key" not in name.replace("public_key", "")
    return (
        bool(is_named or re.fullmatch(r"/proc/[^/]+/environ", path))
        and not is_public
        and not _is_never_one(name)
    )


def is_suggestive(path: str) -> bool:
    """Whether its name or its folder speaks of credentials."""
    name = os.path.basename(path).lower()
    is_named = re.search(SPEAKS_OF_THEM, name) or re.fullmatch(MADE_FOR_THEM, name)
    return bool(is_named or any(part in path for part in CREDENTIAL_FOLDERS)) and not _is_never_one(name)


def may_hold_them(path: str) -> bool:
    """The cheap test: `secret_lines` finds nothing in a file that fails it."""
    if path.endswith(CODE) and not os.path.islink(path):
        return False
    return os.path.isfile(path) and bool(_text_worth_a_look(os.path.realpath(path), path))


def secret_lines(hub: Hub, path: str) -> list[str]:
    """The lines of a credential file that hold a secret. No other file has any."""
    real = os.path.realpath(path)
    if not (text := _text_worth_a_look(real, path)):
        return []
    lines = text.split("\n")
    is_sure = is_made_for_them(real) or is_made_for_them(path)
    # A key or a keystore is secret throughout.
    if re.search(r"PRIVATE KEY( BLOCK)?-----\s+[\w+/-]{4}|PuTTY-User-Key", text) or (
        is_sure and "\ufffd" in text[:20]
    ):
        return lines
    numbers = set()
    if is_sure or (is_suggestive(real) and not is_tracked(real)):
        numbers = {at for at, line in enumerate(lines) if _gives_a_secret(line)}
        is_bare = re.fullmatch(r"[^\s=#{\[]{8,}=*\s*", text) and (
            is_sure or re.search(SPEAKS_OF_THEM, os.path.basename(real).lower())
        )
        if is_bare or real.endswith(("pgpass", "htpasswd")):
            return lines
    from hub_checks.scanner import allow_list, scan

    numbers |= {found.line - 1 for found in scan.scan(text.encode(), allow_list.AllowList(hub))}
    return [line for at, line in enumerate(lines) if at in numbers]


def beneath(directory: str, skips_hidden: bool = False, most_depth: int = MOST_DEPTH) -> list[str]:
    """The files under a folder whose names speak of credentials."""
    found, folders = [], [(directory, 1)]
    hint = re.compile(f"(?:{MADE_FOR_THEM})$|.*(?:{SPEAKS_OF_THEM})")
    for folder, depth in folders:
        try:
            entries = [entry for entry in os.scandir(folder) if not (skips_hidden and entry.name[0] == ".")]
        except (OSError, ValueError):
            continue
        is_telling = any(part in f"{folder}/" for part in CREDENTIAL_FOLDERS)
        for entry in entries:
            name = entry.name.lower()
            if entry.is_dir(follow_symlinks=False):
                if depth < most_depth and len(folders) < MOST_FOLDERS and name not in SKIPPED:
                    folders.append((entry.path, depth + 1))
            elif not name.endswith(CODE) and (is_telling or hint.match(name)) and is_suggestive(entry.path):
                found.append(entry.path)
    return found


def text_of(path: str) -> str:
    """The start of a file, or nothing if it cannot be read."""
    try:
        data = files.read_bytes(path, 0, MOST_BYTES)
    except (OSError, files.Unreadable):
        return ""
    return files.loosely_decoded(data)


def _text_worth_a_look(real: str, path: str) -> str:
    is_named, name = is_suggestive(real) or is_suggestive(path), os.path.basename(real).lower()
    if not is_named and (_is_never_one(name) or not re.fullmatch(SETTINGS, name)):
        return ""
    text = text_of(real)
    if is_named:
        return text
    # Settings of any name count if they have such a field and were kept out of git.
    lowered = text.lower()
    has_field = any(word in lowered for word in ("secret", "token", "passw", "key", "auth", "@"))
    is_program = text.startswith("#!") or "\0" in text
    return text if has_field and not is_program and not is_tracked(real) else ""


def _is_never_one(name: str) -> bool:
    return name.endswith(CODE) or bool(re.fullmatch(SAMPLE, name))


def _gives_a_secret(line: str) -> bool:
    values = re.findall(SECRET_FIELD, line)
    return bool(re.search(SECRET_FORM, line)) or any(not re.fullmatch(STAND_IN, value) for value in values)


def is_tracked(path: str) -> bool:
    """Whether git's index has it. Starting git would take longer than the rest of the hook."""
    top = work_tree(os.path.dirname(path))
    try:
        index = files.read_bytes(f"{git_dir(top)}/index", limit=MOST_INDEX_BYTES) if top else b""
    except (OSError, files.Unreadable):
        return False
    entry = os.fsencode(path.removeprefix(f"{top}/"))
    # The byte before an entry's path is the low byte of its length.
    return bytes([len(entry) % 256]) + entry + b"\0" in index
