"""All that a command may be aimed at: by its words, its variables, and what is current for its tool."""

from __future__ import annotations

import os

from hub_checks.base import quick_re as re
from hub_checks.model.notes.environments import OTHER, address, kind_of, said_by

from .. import git_rules, inline_code, reach, web
from ..command import UNKNOWN, Command
from . import contexts, signs
from .contexts import Target
from .settings import Settings, assignments, source_of

# What follows these is a text, or where something comes from.
NO_TARGET = (
    r"-m|--?(?:[\w-]*-)?(?:title|body|message|description|notes?|comment|reason|label|from|source|src)"
)
URL = r"\w+://[^\s'\"]+"
CONNECTS = r"(?i)connect|engine|client|\b(?:post|put|patch|delete)\b"
DATABASE_VARIABLE = r"\w*(?:DATABASE|DB|POSTGRES|MYSQL|MONGO|DIRECT)\w*_(?:URL|URI|HOST|NAME)|PG[A-Z]+"


def of(command: Command, earlier: list[Command]) -> list[Target]:
    settings, tool = Settings(command, earlier), signs.TOOL_OF.get(command.program, "")
    found = [] if tool == "ssh" else _in_words(command)
    if tool == "docker":
        # A target, a profile or a file of Docker's that is called `prod` is still built and run here.
        found = [(value, kind) for value, kind in found if kind == "host" or "://" in value]
    if tool and (tool == "ssh" or not command.carrier):
        found += contexts.READERS[tool](settings)
    found += _in_variables(settings, tool)
    # `psql "$PROD_URL"` names it, whether or not the guard can see that variable.
    found += [(name, "") for name in re.findall(r"\$\{?(\w+)", source_of(command))]
    outer = command.outer
    while outer and outer is not command.carrier:
        # As in `aws-vault exec PROFILE -- COMMAND`.
        if "--" in outer.args:
            own = Command(outer.words[: outer.words.index("--")], outer.cwd)
            found += _in_words(own) + [(word, "profile") for word in own.args if own.program == "aws-vault"]
        outer = outer.outer
    if command.carrier:
        found += of(_without_carried(command.carrier, command), earlier)
    return [form for value, kind in _with_joined(command, found) for form in _forms(value, kind)]


def _without_carried(carrier: Command, inner: Command) -> Command:
    """The carrier with its own words only. What it carries is judged by itself."""
    end = next((at for at, word in enumerate(carrier.words) if at and word in ("--", *inner.words[:1])), None)
    own = carrier.inner(carrier.words[:end])
    own.outer = carrier.outer
    return own


def _in_words(command: Command) -> list[Target]:
    if command.program == "git":
        call = git_rules.subcommand(command)
        remote = "".join(call.operands()[:1])
        urls = contexts.remote_urls(call.cwd, remote) or [remote]
        return [(remote, "remote"), *((url, "app") for url in urls), *contexts.aliases(urls[0])]
    if command.program in ("curl", "wget"):
        return [(place, "host") for place in web.places(command)]
    args = command.args
    if not {"cp", "sync", "rsync", "copy"}.isdisjoint(args[:3]):
        sources = [word for word in args if "://" in word][:-1]
        args = [word for word in args if word not in sources]
    found, announced = list[Target](), ""
    for before, word in zip(["", *args], args, strict=False):
        label, equals, value = word.partition("=") if re.match(r"[\w.-]+=", word) else (before, "", word)
        if re.fullmatch(NO_TARGET, label):
            continue
        if word[:2] == "-h" and len(word) > 2 and command.program in reach.DATABASES:
            label, value = "-h", word[2:]
        kind = kind_of(label) if equals or label[:1] == "-" else announced
        # A connection string, or a list of settings.
        pairs = re.findall(r"(?:^|[ ;,])([\w.-]+)=([^\s;,]+)", word if "=" in value else "")
        found += [(part, kind) for part in value.split(",")] + [(text, kind_of(key)) for key, text in pairs]
        if "/" in word:
            found.append((word.partition("/")[2], kind_of(word.partition("/")[0])))
        announced = announced or (kind_of(word) if word.isalpha() else "")
    if re.search(CONNECTS, code := inline_code.of(command)):
        found += [(url, "host") for url in re.findall(URL, code)]
    return found


def _in_variables(settings: Settings, tool: str) -> list[Target]:
    """The values of the variables that it may read, unless an option takes their place."""
    command = settings.command
    inherited = {} if command.carrier else dict(os.environ)
    is_script = not tool and command.program not in (*reach.DATABASES, "git", "gh", "glab", "curl", "wget")
    task = signs.task_of(command) if is_script else ""
    is_migration = any(word in task for word in signs.MIGRATING)
    is_shipping = any(word in task for word in signs.SHIPPING) and said_by(" ".join(command.args)) != OTHER
    if is_migration and not command.carrier:
        inherited = assignments(command.path(".env")) | inherited
    found = contexts.kube(settings) if is_shipping and not command.carrier else []
    for name, value in (inherited | settings.given).items():
        kind, is_given = kind_of(name), name in settings.given and name.isupper()
        is_own = name.startswith("TF_VAR_" if tool == "terraform" else signs.prefix_of(command.program))
        is_read = (
            (is_own and tool in ("", "terraform") and not _is_replaced(command, kind))
            or (is_migration and re.fullmatch(DATABASE_VARIABLE, name))
            or (is_script and (is_given or (is_shipping and kind)))
            or (is_given and UNKNOWN in "".join(command.args) and name in source_of(command))
        )
        if is_read:
            found.append((value, kind))
    if is_script and "KUBECONFIG" in settings.given:
        found += contexts.kube(settings)
    if is_script and ("AWS_PROFILE" in settings.given or (is_shipping and "AWS_PROFILE" in inherited)):
        found += contexts.aws(settings)
    return found


def _is_replaced(command: Command, kind: str) -> bool:
    options = (word.partition("=")[0] for word in command.args if word[:1] == "-")
    has_url = kind == "host" and command.program in reach.DATABASES and "://" in " ".join(command.args)
    return bool(kind) and (has_url or any(kind_of(option) == kind for option in options))


def _with_joined(command: Command, found: list[Target]) -> list[Target]:
    """With `-h HOST -p PORT -d NAME` as the address that it amounts to."""
    if command.program not in reach.DATABASES and command.program not in signs.PREFIXES:
        return found
    hosts = [value for value, kind in found if kind == "host" and re.fullmatch(r"[\w.-]+", value)] or [
        "localhost"
    ]
    port = command.value("-p", "-P", "--port")
    names = [value for value, kind in found if kind in ("", "database") and re.fullmatch(r"[\w-]+", value)]
    places = [f"{hosts[0]}:{port}" if port.isdecimal() else hosts[0]]
    places += [f"db://{places[0]}/{name}" for name in names]
    return found + [(place, "host") for place in places if hosts != ["localhost"] or port]


def _forms(value: str, kind: str) -> list[Target]:
    """A value as ACCESS.md may have it: a URL by its host, an ARN by its account, a file by its name."""
    value = value.strip().lower().replace("127.0.0.1", "localhost")
    if (
        not value
        or value[0] == "-"
        or len(value) > 2000
        or (" " in value and kind not in ("subscription", "profile"))
    ):
        return []
    found = [(value, kind), (value.replace(os.path.expanduser("~").lower(), "~", 1), kind)]
    if value.startswith("arn:"):
        return found + [(part, kind) for part in re.split("[:/]", value)[4:]]
    if "://" in value or "@" in value or kind == "host" or re.match(r"[\w.-]+(?::|\.\w+/)", value):
        host, port, path = address(value)
        is_bucket = value.startswith(("s3:", "gs:"))
        found += [
            (place, "bucket" if is_bucket else "host")
            for place in (host, host + port, host + path, host + port + path)
        ]
        found.append((host.partition(".")[0], ""))
        if not value.startswith("http") or kind == "app":
            found.append(
                (
                    os.path.basename(path or value.rpartition(":")[2]).removesuffix(".git"),
                    kind if kind == "app" else "database",
                )
            )
        return found
    name = os.path.basename(value.rstrip("/"))
    return [*found, (name, kind if kind in ("workspace", "context") else ""), (name.rpartition(".")[0], "")]
