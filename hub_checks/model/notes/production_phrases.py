"""The names in one line or cell of an ACCESS.md, told apart from the ordinary words around them."""

from __future__ import annotations

from hub_checks.base import quick_re as re

from .environments import OTHER, PRODUCTION, address, is_plain, kind_of, said_by

# A name, its kind, and whether it is production.
Row = tuple[str, str, bool]

# The kind of what follows a label such as "Owner" or "Region".
NO_TARGET = "-"
NO_TARGET_LABELS = r"""(?x)(?:owner|contact|who|team|on-call|approver|region|zone|location|branch|tag|slack
    |channel|runbook|doc|wiki|ticket|user|username|login|role|repo|port|version|key|password|token
    |note|comment|purpose|description|access|permission|status|window
    |rollback|command|works[ ]in|kept[ ]in|jump|via)(?:e?s)?"""
NO_NAMES = r"""(?x)none|nothing|tbd|todo|n/a|yes|no|all|any|same|unknown|ask|only|yet|here|below|above|names?
    |it|is|are|read-(?:only|write)|[a-z]{2}-[a-z]+-\d[a-z]?|(?:us|europe|asia)-[a-z]+\d(?:-[a-z])?
    |v?[\d.:-]{1,6}|\d{4}-\d\d-\d\d"""
# A quotation, a URL, a word or a mark.
TOKEN = (
    r"""`[^`]+`|["“][^"”]+["”]|[\w+:]+://[^\s`<>)|]*[\w/]"""
    r"|[~$#@*./-]*\w(?:[\w.*@/+-]|:(?=[\w:]))*(?<![.])|[,;:()=—–]|\.(?=\s|$)| - "
)
LINK = r"\[([^][]*)\]\(([^()]*)\)"
HOST = r"(?:[a-z\d*][a-z\d*-]*\.)+[a-z]{2,}(?::\d+)?|\d+(?:\.[\d*]+){3}(?::\d+)?|localhost:\d+"
FILE = r".*\.(?:md|txt|ya?ml|json|toml|sh|py|js|ts|tf|tfvars|sql|pem|conf|cfg|ini|env|log)|[~./].*|[^:]*/.*"
# A URL with another path is one page of a host that may serve much else.
WHOLE_SITE = r"(?:/(?:api|v\d+|graphql|admin|login|health\w*))*"
DENIALS = ("not", "except", "unlike", "formerly", "previously", "was", "old", "retired", "decommissioned")
BREAKS, JOINS = (",", ";", "(", ")", ".", "—", "–", " - ", "but"), ("and", "or")


def kind_in(label: str) -> str:
    """The kind that a column's title or a heading announces."""
    words = re.findall(r"[a-z][a-z\d-]*", re.sub(r"`[^`]*`|\S*[.@/]\w\S*", "", label.lower()))
    if any(re.fullmatch(NO_TARGET_LABELS, word) for word in (" ".join(words), *words[-1:])):
        return NO_TARGET
    return next(filter(None, (kind_of(word) for word in reversed(words) if "-" not in word)), "")


def names_in(text: str, environment: str, kind: str, is_value: bool) -> list[Row]:
    """The names in a text that stands under an environment and a kind, either of which may be empty.

    It `is_value` if it is a list item or a cell, where a lone word is a name.
    """
    text = re.sub(LINK, r"\1 \2", text.replace("**", "").replace("<br>", ", "))
    clauses: list[tuple[str, list[str]]] = [("", [])]
    # In "production is X and staging is Y", a new statement starts.
    text = re.sub(r"(?i) (?:and|while) (?=(?:the |our )?(?:prod|stag|dev|test)\w* )", "; ", text)
    for token in re.findall(TOKEN, text):
        if token in BREAKS:
            clauses.append((token, []))
        else:
            clauses[-1][1].extend(_opened(token))
    found, current, before = list[Row](), (environment, kind), (environment, kind)
    for at, (mark, tokens) in enumerate(clauses):
        if mark == "(":
            before, is_value = current, False
        elif mark == ")":
            current = before
        elif mark in (";", "."):
            current = (current[0] if mark == ";" else environment, kind)
        is_value = is_value and mark in ("", ",")
        names, last_kind = _names(tokens, current[1], is_value)
        is_value = bool(names) and (is_value or ":" in tokens)
        said = _environment(tokens, [name for name, _ in names])
        current = (said or current[0], last_kind)
        here = _remark(clauses[at + 1 : at + 2]) or current[0]
        for name, its_kind in names:
            found += _rows(name, its_kind, here, is_alone=len(tokens) == 1 and not at)
    return found


def _opened(token: str) -> list[str]:
    """A quoted command as its words, so that its options say what their values are."""
    inner = token[1:-1]
    if token[0] not in '`"“':
        return [token]
    if "://" in inner.partition(" ")[0] and "=" not in inner.partition("://")[0]:
        return [f"`{inner.split()[0]}"]
    is_command = "=" in inner or (" " in inner.strip() and (inner[0].islower() or " -" in inner))
    return re.findall(TOKEN, inner.replace('"', "")) if is_command else [f"`{inner.strip()}"]


def _names(tokens: list[str], kind: str, is_value: bool) -> tuple[list[tuple[str, str]], str]:
    """A clause's names with their kinds, and the kind that holds at its end."""
    names, start, option = list[tuple[str, str]](), 0 if is_value else -1, ""
    for at, token in enumerate(tokens):
        rest, is_quoted = tokens[at + 1 :], token[0] == "`"
        name, announced = token.removeprefix("`"), "" if is_quoted else _announced(token, rest)
        if token in (":", "=") or token.lower() in JOINS:
            start = at + 1 if token not in JOINS or names else start
            continue
        ends = not rest or rest[0] in JOINS or (rest[0][0] == "-" and len(tokens) > 2)
        is_given = bool(option) or (at == start and ends)
        if (
            announced
            and not option
            and not (is_given and kind and (len(tokens) == 1 or tokens[at - 1] == ":"))
        ):
            is_option = token[0] == "-" or rest[:1] == ["="] or token == "ssh"
            kind, start, option = announced, at + 1, token if is_option else ""
            continue
        if at == start and kind in ("subscription", "profile") and all(map(str.istitle, tokens[at:])):
            return [*names, (" ".join(tokens[at:]), kind)], kind
        own = kind_of(rest[0]) if is_quoted and rest and rest[0].isalpha() and not kind else kind
        is_lone = is_given and (bool(own) or (is_value and ":" not in tokens))
        if own != NO_TARGET and _is_name(name, own, is_quoted, is_lone, is_near=at - start < 3):
            names.append((name, own))
        kind, option = "" if option else kind, ""
    return names, kind


def _announced(token: str, rest: list[str]) -> str:
    if token[0] == "-" or rest[:1] == ["="]:
        return kind_of(token) or (NO_TARGET if token[0] == "-" and "--" not in token[:2] else "")
    if re.fullmatch(NO_TARGET_LABELS, token.lower()):
        return NO_TARGET
    return kind_of(token) if token.isalnum() or (rest[:1] == [":"] and not said_by(token)) else ""


def _is_name(name: str, kind: str, is_quoted: bool, is_lone: bool, is_near: bool) -> bool:
    if re.fullmatch(NO_NAMES, name.lower()) or name[:1] in ("", "#", "@", "-", "<"):
        return False
    if "://" in name or name.startswith("arn:"):
        return True
    if re.fullmatch(FILE, name) or name.lstrip("$").isupper():
        return said_by(name) == PRODUCTION and not name.endswith(".md") and not name.isalpha()
    if re.fullmatch(HOST, name):
        return True
    if "@" in name:
        return kind == "host" or is_quoted
    if name.isalpha():
        is_word = not is_quoted and (not name.islower() or (not kind and bool(said_by(name))))
        return not is_word and (is_lone or (is_quoted and bool(kind) and is_near))
    is_code = bool(kind) and is_near and (any(map(str.isdigit, name)) or bool(said_by(name)))
    is_prose = re.fullmatch(r"(?i)(?:non|pre)-?prod\w*|prod\w*-(?:like|only|ready|grade)", name)
    return not is_prose and (is_quoted or is_lone or is_code or said_by(name) == PRODUCTION)


def _environment(tokens: list[str], names: list[str]) -> str:
    """What a clause's own words say: "Production: X", "X is production", or anything about staging."""
    words = [token.lower() for token in tokens if token.removeprefix("`") not in names and token[0] != "`"]
    words = [word for word in words if word.replace("-", "").isalpha()]
    first = next((at for at, token in enumerate(tokens) if token.removeprefix("`") in names), len(tokens))
    lead = " ".join(tokens[:first]).lower()
    if said_by(lead) == OTHER or any(word in DENIALS for word in lead.split()):
        return OTHER
    is_label = said_by(" ".join(lead.split()[:3])) == PRODUCTION or lead.startswith("live :")
    if is_label and not re.search(r"\b(?:to|on|in|against|from) prod", lead):
        return PRODUCTION
    if said_by(" ".join(words)) == OTHER:
        return OTHER
    is_stated = re.search(r"(?:^|\b(?:is|are) (?:the |our )?)(?:production|prod)\b", " ".join(words))
    return PRODUCTION if is_stated else ""


def _remark(following: list[tuple[str, list[str]]]) -> str:
    """The environment in "X (production)" or "X — staging"."""
    for mark, tokens in following:
        if mark not in ",;.)" and 0 < len(tokens) < 4 and all(t.replace("-", "").isalpha() for t in tokens):
            return said_by(" ".join(tokens)) if said_by(" ".join(tokens[:2])) else ""
    return ""


def _rows(name: str, kind: str, environment: str, is_alone: bool) -> list[Row]:
    """A name as a command would show it. A URL gives its host, and never its login."""
    names = [name.removeprefix("$")]
    if "://" in name or "@" in name or (re.fullmatch(HOST, name) and not re.fullmatch(FILE, name)):
        host, port, path = address(name)
        place, kind = host + port if said_by(host) == OTHER else host, "host"
        if name.startswith("http"):
            names = [place if re.fullmatch(WHOLE_SITE, path) else place + path]
        else:
            is_local = host in ("localhost", "127.0.0.1") and not port
            names = [*([] if is_local else [place]), *([place + path] if path and "://" in name else [])]
    rows = []
    for text in filter(None, names):
        said = said_by(text)
        if text.startswith(("localhost", "127.0.0.1")) and text not in ("localhost", "127.0.0.1"):
            said = ""  # A tunnel.
        if said == OTHER and not (is_alone and environment == PRODUCTION):
            rows.append((text, kind, False))
        elif environment or (said and (kind or not text.isalpha()) and not is_plain(text)):
            rows.append((text, kind, (environment or said) == PRODUCTION))
    return rows
