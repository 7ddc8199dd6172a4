"""Slack's markup: what a draft becomes on the way out, and what comes back."""

import re
from urllib.parse import quote

CODE = re.compile(r"```.*?```|``[^\n]+?``|`[^`\n]*`", re.S)
SCHEME = r"(?i:https?://|mailto:)"
# A link, a person or a channel's name. `<!channel>` and the like are not among them.
CONTROL = re.compile(rf"<({SCHEME}[^\s<>|]+|@[UW][A-Z0-9]+|#[CG][A-Z0-9]+)(?:\|([^<>\n]*))?>")
URL = re.compile(r"(?i:https?)://[^\s<>|]+")
ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}

# As in CommonMark, a label may hold balanced brackets, and an address parentheses. Kibana nests them deeply.
_LEVELS = 16
_LETTER = r"\\[()]|[^\s()<>]"
_ADDRESS = rf"(?:{_LETTER}|\(" * _LEVELS + f"(?:{_LETTER})" + r"*+\))" * _LEVELS + "++"
MARKDOWN_LINK = re.compile(
    r"(?:(?<!\w)!)?(?<!\\)\[(?P<label>(?:\\.|[^\[\]]|\[[^\[\]]*+\])*+)\]"
    rf"\(\s*+(?P<address><{SCHEME}[^<>\n]++>|{SCHEME}{_ADDRESS})"
    r"""(?:\s++(?:"[^"\n]*+"|'[^'\n]*+'|\([^()\n]*+\)))?\s*+\)"""
)
# Markdown doubles the marks of bold and struck text. Between letters or slashes they are a power or a path.
DOUBLED = (
    r"(?<![\w/*~])(?P<mark>\*\*|~~)(?![\s*~])(?P<inner>(?:(?!(?P=mark))[^\n])++)"
    r"(?<![\s(])(?P=mark)(?![\w/*~])"
)
PIECE = re.compile(rf"{CODE.pattern}|(?P<control>{CONTROL.pattern})|{MARKDOWN_LINK.pattern}|{DOUBLED}", re.S)


def to_slack(text: str) -> str:
    """Convert Markdown's links, bold and struck text, and escape the rest. Code stays as it was typed."""
    parts, start = [], 0
    for found in PIECE.finditer(text):
        parts += [_escaped(text[start : found.start()]), _converted(found)]
        start = found.end()
    return "".join([*parts, _escaped(text[start:])])


def with_slack_links(text: str) -> str:
    """The text as Slack would hand it back."""
    return from_slack(to_slack(text))


def _converted(piece: re.Match[str]) -> str:
    if piece["control"]:
        return f"<{_escaped(piece[0][1:-1])}>"
    if piece["mark"]:
        return piece["mark"][0] + to_slack(piece["inner"]) + piece["mark"][0]
    if not piece["address"]:
        return _escaped(piece[0])
    address = re.sub(r"[\s|]", lambda found: quote(found[0]), _unescaped(piece["address"].strip("<>")))
    # A picture inside a link, as in a badge, leaves its words.
    label = " ".join(_unescaped(MARKDOWN_LINK.sub(r"\g<label>", piece["label"])).split())
    return f"<{_escaped(f'{address}|{label}' if label else address)}>"


def _unescaped(markdown: str) -> str:
    return re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", markdown)


def from_slack(text: str) -> str:
    for letter, entity in reversed(ENTITIES.items()):
        text = text.replace(entity, letter)
    return text


def without_links(text: str) -> str:
    return URL.sub(" ", CONTROL.sub(" ", with_slack_links(text)))


def gist(slack_text: str) -> str:
    """What a message keeps between posting and reading: Slack adds links and names, and spells out emoji."""

    def shown(found: re.Match[str]) -> str:
        return found[1] if found[1][0] in "@#" else found[2] or found[1]

    text = from_slack(re.sub(r"<([^<>|]+)(?:\|([^<>]*))?>", shown, slack_text))
    return "".join(filter(str.isalnum, re.sub(r":[a-z0-9_+-]+:", "", text)))


def _escaped(text: str) -> str:
    return "".join(ENTITIES.get(letter, letter) for letter in text)
