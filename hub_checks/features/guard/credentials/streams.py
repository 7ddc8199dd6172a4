"""Where a command's output goes: through pipes and substitutions, to a file or to the transcript."""

from __future__ import annotations

from hub_checks.base import quick_re as re

from ..command import UNKNOWN, Command
from ..syntax import text_of
from . import searches
from .signs import PRINTERS, SEARCHERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Node

ECHOES = ("echo", "printf")
WORDS = ("command_substitution", "string", "concatenation")
TO_A_FILE = r"(?:1|&)?>[>|]?\s*(?!&|/dev/(?:stdout|stderr|tty|fd/[12]))\S"
# Scripts that keep the keys and drop the values.
KEYS_ONLY = {
    "sed": r"s(.)(?:[^/|#]*[=:][^/|#]{0,12}\.[*+]\$?\1(?:[^&\\]|\\1)*?)\1",
    "awk": r"\{\s*print\s+\$1\b[^$]*\}\s*$",
    "jq": r"(?:^|\|)\s*(?:keys(?:_unsorted)?|paths|length|type|has\([^()]*\)|empty)(?:\[\])?\s*$",
}
SCRIPTED = {"sed": "sed", "awk": "awk", "gawk": "awk", "jq": "jq", "yq": "jq", "perl": "sed"}
# The variable that takes a command's output, and the secret lines in it.
Held = dict[str, list[str]]


def passed_on(command: Command, lines: list[str]) -> list[str]:
    """Those of the secret lines in its input that it prints."""
    program = command.program
    if program in SEARCHERS:
        search = searches.of_command(command)
        return search.shown_among(lines) if search else []
    border = re.search(r"(?:^| )(?:-[dF] ?|--delimiter=)([=:])(?: |$)", " ".join(command.args))
    is_first = command.value("-f", "--fields") == "1" if program == "cut" else _has_script(command, "awk")
    if border and is_first:
        return [line for line in lines if border[1] not in line and line != UNKNOWN]
    if program in ("sed", "perl", "yq") and command.has("--in-place", "--inplace", letters="i"):
        return []
    if _has_script(command, "sed") or _has_script(command, "jq"):
        return []
    if SCRIPTED.get(program) == "jq" and (
        field := re.fullmatch(r"(?:\.\w+)*\.(\w+)", "".join(command.operands()[:1]))
    ):
        return _of_field(field[1], lines)
    if program == "openssl":
        is_quiet = {"-noout", "-pubout", "-out"} & {*command.args} and "-text" not in command.args
        return (
            lines
            if command.args[:1] in (["rsa"], ["ec"], ["pkey"], ["pkcs12"], ["base64"]) and not is_quiet
            else []
        )
    if program in ("dd", "diff", "base64", "sort"):
        is_quiet = command.has("--brief", "--output", "-q", "-o") or any(
            word[:3] == "of=" for word in command.args
        )
        return [] if is_quiet else lines
    is_filter = program == "perl" and command.has(letters="np")
    return (
        lines
        if program in PRINTERS or is_filter or (program == "xargs" and not command.operands("-n -d"))
        else []
    )


def _has_script(command: Command, language: str) -> bool:
    """Whether it is given a script in that language that keeps only keys."""
    is_run = SCRIPTED.get(command.program) == language
    return is_run and any(re.search(KEYS_ONLY[language], word) for word in command.args)


def _of_field(name: str, lines: list[str]) -> list[str]:
    """What picking a field shows. One that is plainly no secret shows none."""
    is_plain = re.fullmatch(r"(?i)\w*(?:id|email|name|type|region|version|host|port)", name)
    return [] if is_plain else lines


def reaches_transcript(command: Command, lines: list[str], commands: list[Command], held: Held) -> bool:
    """Follow the lines that a command prints. Those that end in a variable are added to `held`."""
    node = command.node
    while node and lines:
        parent = node.parent
        if _is_redirected(node):
            return False
        if parent is None:
            # The end of a script, whose output is that of what started it.
            while command.outer and command.outer.node is command.node:
                command = command.outer
            if command.outer is None:
                return True
            command = command.outer
            node = command.node
            continue
        if parent.type == "pipeline":
            for stage in parent.named_children[parent.named_children.index(node) + 1 :]:
                lines = [] if _is_redirected(stage) else _through(stage, lines, commands)
        elif parent.type == "variable_assignment":
            held[text_of(parent.children[0])] = lines
            return False
        elif node.type == "command_substitution" and text_of(parent).startswith(("export ", "env ")):
            held |= by_key(lines)
            return False
        elif parent.type == "command":
            taker = next((step for step in reversed(commands) if step.node == parent), command)
            if taker.program not in ECHOES:
                lines = passed_on(taker, lines) if node.type == "process_substitution" else []
        elif node.type in WORDS and parent.type not in WORDS:
            return False  # As in `export $(…)` and `[[ $(…) ]]`.
        node = parent
    return bool(lines)


def by_key(lines: list[str]) -> Held:
    """The variables that these lines of a .env file set."""
    return {line.partition("=")[0].strip().rpartition(" ")[2]: [line] for line in lines}


def _through(stage: Node, lines: list[str], commands: list[Command]) -> list[str]:
    """What a stage of a pipeline prints: a program with its wrappers, or a loop."""
    inside = [step for step in commands if step.words and step.node and _is_within(step.node, stage)]
    is_fed = any(step.program in ("read", "xargs") for step in inside)
    if is_fed and any(step.program in ECHOES for step in inside):
        return lines
    return next((shown for step in inside[-2:] if (shown := passed_on(step, lines))), [])


def _is_within(node: Node | None, above: Node) -> bool:
    while node and node != above:
        node = node.parent
    return node is not None


def _is_redirected(node: Node) -> bool:
    """Whether this part of the line sends its output to a file.

    The grammar hangs the redirection in `a && b > file` on the whole list, though it is b's alone.
    """
    redirects = [child for child in node.named_children if child.type == "file_redirect"]
    if node.type == "redirected_statement" and node.named_children[0].type == "list":
        redirects = []
    above = node.parent
    if above and above.type == "list" and above.named_children[-1] == node and above.parent:
        redirects += [child for child in above.parent.named_children if child.type == "file_redirect"]
    return any(re.match(TO_A_FILE, text_of(child)) for child in redirects)
