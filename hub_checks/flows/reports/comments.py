"""Taking out what a note's writer hid from its readers: comments in any syntax, and what is struck out.

The brief keeps a comment that is never closed, so as to lose nothing. Here one runs to the end of the note.
"""

import re

from hub_checks.model.notes import internal

# How each kind opens, and how it closes. A longer opening comes before its own beginning.
PAIRS = {
    r"<!(?:--|[—–])": r"(?:--|[—–])!?>",
    r"&lt;!--": r"--(?:&gt;|>)",
    r"%%": r"%%",  # Obsidian
    r"\{#(?![\w:-]+[^{}#\n]*\})(?<!\$\{#)": r"#\}",  # Jinja, but neither a heading's id nor a shell's length
    r"\{%-?\s*comment\b": r"\{%-?\s*endcomment\s*-?%\}",  # Liquid, Django
    r"\{%-?\s*#": r"%\}",
    r"\{\{~?!?--": r"--~?\}\}",  # Handlebars, Blade
    r"\{\{~?!": r"\}\}",
    r"\{\{[-<%]?\s*/\*": r"\*/\s*[->%]?\}\}",  # Go, Hugo
    r"\{\s*/\*": r"\*/\s*\}",  # MDX
    r"(?<![\w./*])/\*(?=[\s*!]|\w)": r"\*/",
    r"\{\*(?=\s)": r"\*\}",  # Smarty
    r"@\*(?=\s)": r"\*@",  # Razor
    r"<%(?:#|--)": r"%>",  # ERB, JSP
    r"<#--": r"-->",  # FreeMarker
    r"<\?": r"\?>",
    r"<!\[CDATA\[": r"\]\]>",
    r"\{>>": r"<<\}",  # CriticMarkup
    r"\{--": r"--\}",
    r"\{::comment\}": r"\{:/(?:comment)?\}",  # kramdown
    r"#\+begin_comment": r"#\+end_comment",  # Org
    r"\\begin\{comment\}": r"\\end\{comment\}",
    r"^////+$": r"^////+$",  # AsciiDoc
    r"^:::+ *\{?\.?(?:comment|hidden|notes)\b": r"^:::+ *$",
    r"^ *```+ *\{?=?comment\b": r"^ *```+ *$",
}
# Those that need no closing mark, each whole.
WHOLE = (
    # A link's definition that leads nowhere, as in [//]: # (text). Its title may go on for a paragraph.
    r"\[(?:\\.|[^][\\])*\]:\s*(?:#|<>|//)(?:[^\n]|\n(?![ \t]*(?:\n|[-*+#] )))*",
    r"\[(?://|comment|note|todo|hidden|_\w*)?\]:(?:[^\n]|\n(?![ \t]*(?:\n|[-*+#] )))*",
    r"(?<!!)\[\]\((?:[^()]|\([^()]*\))*\)?",
    r"(?<![^\s>])//(?=\s)[^\n]*",
    r"^ *(?:% |\.\. )[^\n]*(?:\n +\S[^\n]*)*",  # MyST, reStructuredText
    r"~~(?=[^\s~])(?:[^\n]|\n(?!\n))*?~~",
)
HIDDEN_TAG = (
    r"<(?P<tag>script|style|template|noscript|del|strike|s(?=>)|details(?=>\s*<summary>\W*(?:internal|private))"
    r"|[a-z]\w*(?=[^<>]*(?:\shidden\b|display:\s*none|visibility:\s*hidden)))\b[^<>]*>"
)
CODE = r"^[ \t]*(?P<fence>`{3,}|~{3,})[^\n`]*\n(?s:.*?)^[ \t]*(?P=fence)|(?<![\w\\])`[^`\n]+`"
FLAGS = re.IGNORECASE | re.MULTILINE
# Every kind holds one of these, and most notes none, so most runs compile no pattern.
SIGNS = (
    *("<", "&lt;", "%", "{", "/*", "@*", "#+", "//", ":::", "]:", "[](", "~~", ".. ", "comment"),
)  # fmt: skip
OPENINGS = "|".join(
    [
        *(f"(?P<pair{at}>{opening})" for at, opening in enumerate(PAIRS)),
        f"(?P<code>{CODE})",
        f"(?P<element>{HIDDEN_TAG})",
        *WHOLE,
    ]
)
# Stands where a comment was, so that a line which held nothing else can go too.
GONE = "\0"


def without_comments(text: str, keeps_marks: bool = False) -> tuple[str, bool]:
    """The text without them, and whether one was never closed. What is in code stays, as readers see it.

    With `keeps_marks`, one such as <!-- internal --> becomes the mark that its writer meant.
    """
    if not any(sign in text.replace("://", "") for sign in SIGNS):
        return text, False
    openings, kept, at, is_unclosed = re.compile(OPENINGS, FLAGS), [], 0, False
    while found := openings.search(text, at):
        end: int | None = found.end()
        if found.lastgroup == "code" or _is_a_percent_sign(text, found):
            kept.append(text[at:end])
        else:
            end = _end(text, found)
            is_mark = (
                keeps_marks and found[0][0] != "~" and internal.is_only_a_mark(text[found.start() : end])
            )
            kept += [text[at : found.start()], _mark_for(text, found) if is_mark else GONE]
        at, is_unclosed = end or len(text), end is None
    rest = re.sub(rf"(?m)^[ \t>]*+(?:[-*+] +)?{GONE}[ \t{GONE}]*+(?:\n|\Z)", "", "".join(kept) + text[at:])
    return re.sub(rf" ?{GONE}+(?=[ .,;]|$)|{GONE}", "", rest, flags=re.MULTILINE), is_unclosed


def _mark_for(text: str, found: re.Match[str]) -> str:
    """At the start of a line it stands alone, as a label for what follows."""
    is_label = text[: found.start()][-1:] in ("", "\n")
    return f"\n{internal.MARK}\n\n" if is_label else f" {internal.MARK} "


def _is_a_percent_sign(text: str, found: re.Match[str]) -> bool:
    """Whether it is the %% of "100%% done", which would pair with the wrong mark."""
    after_number = found[0] == "%%" and text[: found.start()][-1:].isdigit()
    return after_number and not text[found.end() :][:1].isalnum() and text.count("%%", found.end()) % 2 == 0


def _end(text: str, found: re.Match[str]) -> int | None:
    """Where what `found` opens ends. One of its kind inside it must end first."""
    if found.lastgroup == "element":
        opening, closing = rf"<{found['tag']}\b", rf"</{found['tag']}\s*>"
    elif found.lastgroup:
        opening, closing = list(PAIRS.items())[int(found.lastgroup.removeprefix("pair"))]
    else:
        return found.end()
    depth = 1
    for mark in re.compile(f"(?P<closing>{closing})|{opening}", FLAGS).finditer(text, found.end()):
        depth += -1 if mark["closing"] else 1
        if not depth:
            return mark.end()
    return None
