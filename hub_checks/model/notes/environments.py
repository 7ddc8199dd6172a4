"""The words for environments and for what is in them, as both ACCESS.md and a command line use them."""

from __future__ import annotations

from hub_checks.base import quick_re as re

PRODUCTION, OTHER = "production", "other"
SAYS_PRODUCTION = r"(?<![a-z])(?:production|prod|prd)(?![a-z])"
SAYS_OTHER = (
    r"(?<![a-z])(?:(?:non|not|pre)[-_ ]?(?:production|prod|prd)|prod(?:uction)?[-_ ](?:like|copy|clone)"
    r"|staging|stage|stg|dev|development|test|testing|qa|uat|sandbox|preview|demo|local|localhost"
    r"|minikube|docker-desktop)(?![a-z])|^kind-|^127\.0\.0\.1"
)
# A domain's ending says nothing of what runs there.
DOMAIN_ENDING = r"\.(?:dev|test|local)(?=$|[:/])"
WORDS_BY_KIND = {
    "context": "context ctx kubecontext cluster kube k8s kubernetes",
    "namespace": "namespace ns",
    "profile": "profile account",
    "project": "project configuration",
    "subscription": "subscription tenant",
    "group": "group rg",
    "workspace": "workspace stack",
    "environment": "environment env stage",
    "host": "host hostname server machine box ssh ip addr address url uri endpoint domain bastion alias",
    "database": "database db dbname",
    "app": "app application site",
    "bucket": "bucket",
    "remote": "remote",
}
KINDS = {word: kind for kind, words in WORDS_BY_KIND.items() for word in words.split()}
LETTERS = {"-n": "namespace", "-a": "app", "-h": "host", "-H": "host", "-g": "group", "-d": "database"}
ADDRESS = (
    r"(?:(?P<scheme>[\w+:]+)://)?(?:.*@)?(?P<host>[\w*.-]+|\[[\da-f:]+\])(?P<port>:\d+)?(?P<path>[/:][^?#]*)?"
)


def said_by(text: str) -> str:
    """PRODUCTION, OTHER or nothing. `prod-copy` and `staging-of-prod` are not production."""
    text = re.sub(DOMAIN_ENDING, "", text.lower())
    return OTHER if re.search(SAYS_OTHER, text) else PRODUCTION if re.search(SAYS_PRODUCTION, text) else ""


def kind_of(label: str) -> str:
    """The kind that a word, an option or a variable announces: `Hosts`, `--kube-context`, `PGHOST`."""
    last = re.split(r"[-_ ]", label.lower().strip())[-1]
    last = last.removeprefix("pg") if label.isupper() else last
    return LETTERS.get(label) or KINDS.get(last) or KINDS.get(last.removesuffix("s"), "")


def is_plain(name: str) -> bool:
    """Whether it is a word, such as `default` or `shop`, that could stand anywhere for something else."""
    return name.isalpha() and said_by(name) != PRODUCTION


def address(word: str) -> tuple[str, str, str]:
    """The host, `:port` and `/path` of a URL or an ssh destination, without its login."""
    found = re.match(ADDRESS, word)
    if not found:
        return "", "", ""
    path = found["path"] or ""
    return found["host"], found["port"] or "", path.rstrip("/") if path[:1] == "/" else ""
