"""From a command line to the commands that it would run. Nothing is run to find out."""

from __future__ import annotations

import os

from hub_checks.base import quick_re as re
from hub_checks.base.errors import HubError

from . import carriers, outputs, syntax, wrappers
from .command import UNKNOWN, Command
from .syntax import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Node

MOST_STEPS, MOST_ROUNDS = 20_000, 30
# Of all that variables and pipes hand on. A few `a=$a$a` would fill the memory.
MOST_EXPANDED = 20_000_000


class TooComplex(HubError):
    pass


class Shell:
    def __init__(self, cwd: str) -> None:
        self.cwd, self.steps, self.expanded = cwd, 0, 0
        self.commands: list[Command] = []
        self.variables: dict[str, str] = {}
        self.has_errors = self.has_sourced = False
        # What starts the script that is being read, and what carries it to another machine.
        self.outer: Command | None = None
        self.carrier: Command | None = None
        # The files behind a `<`, until their command is reached.
        self.reads: list[str] = []
        self.expander = syntax.Expander(self._variable, self._apart)

    def read(self, source: str, stdin: str = "") -> None:
        if "extglob" in source:
            source = re.sub(r"(?<=[ /])!\([^()\n]*\)", "*", source)  # All but a few.
        # The grammar cannot read a NUL, so what is unknown becomes a parameter, which is unknown too.
        root = syntax.parse(source.replace("\\\n", "").replace(UNKNOWN, "${9}"))
        if root is None:
            raise TooComplex
        self.has_errors |= root.has_error
        self._walk(root, stdin)

    def _walk(self, node: Node, stdin: str = "", extra: tuple[str, ...] = ()) -> str:
        """Collect a node's commands, and return what it prints.

        `extra` are arguments that follow a redirection.
        """
        self.steps += 1
        self._count(stdin)
        kind, children = node.type, node.named_children
        if kind == "command":
            return self._command(node, stdin, extra)
        if kind == "redirected_statement":
            return self._redirected(node, stdin)
        if kind in ("subshell", "command_substitution", "process_substitution"):
            return self._apart(node, stdin)
        if kind == "variable_assignment":
            self.variables |= self._assignment(node)
        elif kind == "unset_command":
            self.variables |= dict.fromkeys(map(text_of, children), "")
        elif kind == "for_statement":
            self._loop(node)
        elif kind == "file_redirect":
            return self._redirect(node, [], [])
        elif kind == "pipeline":
            for child in children:
                stdin = self._walk(child, stdin, extra if child == children[-1] else ())
            return stdin
        else:
            return "".join(
                self._walk(child, stdin, extra if child == children[-1] else ()) for child in children
            )
        return ""

    def _count(self, text: str) -> str:
        self.expanded += len(text)
        if self.steps > MOST_STEPS or self.expanded > MOST_EXPANDED:
            raise TooComplex
        return text

    def _apart(self, node: Node, stdin: str = "") -> str:
        cwd, variables = self.cwd, dict(self.variables)
        printed = "".join(self._walk(child, stdin) for child in node.named_children)
        self.cwd, self.variables = cwd, variables
        return printed

    def _variable(self, name: str) -> str:
        if name == "PWD":
            return self._count(self.cwd)
        if name in self.variables:
            return self._count(self.variables[name])
        if not name.isidentifier() or name in ("_", "RANDOM", "OLDPWD", "UID", "PPID"):
            return UNKNOWN  # The shell's own, whatever the hook's environment says.
        return os.environ.get(name, UNKNOWN if self.has_sourced else "")

    def _assignment(self, node: Node) -> dict[str, str]:
        value = node.child_by_field_name("value")
        return {text_of(node.children[0]): self.expander.value(value) if value else ""}

    def _loop(self, node: Node) -> None:
        name, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        values = [
            word for child in node.children_by_field_name("value") for word in self.expander.words(child)
        ]
        for value in values[:MOST_ROUNDS] or [UNKNOWN]:
            if name and body:
                self.variables[text_of(name)] = value
                self._walk(body)

    def _redirected(self, node: Node, stdin: str) -> str:
        body, extra, later = node.child_by_field_name("body"), list[str](), list["Node"]()
        redirects = [child for child in node.named_children if child != body]
        # A redirection after `cd x && a` belongs to `a` alone.
        while body and body.type == "list":
            self._walk(body.named_children[0], stdin)
            body = body.named_children[-1]
        first = len(self.commands)
        for redirect in redirects:
            stdin = self._redirect(redirect, extra, later) or stdin
        # Of errors, nothing is known.
        written = [
            step
            for step in self.commands[first:]
            if step.writes and step.node and text_of(step.node)[0] != "2"
        ]
        printed = self._walk(body, stdin, tuple(extra)) if body else ""
        for redirection in written:
            redirection.stdin = printed
        for following in later:
            printed = self._walk(following, printed)
        return printed

    def _redirect(self, node: Node, extra: list[str], later: list[Node]) -> str:
        """Follow a redirection, and return what it feeds in.

        The grammar hangs the rest of a here-document's line on it: `later`.
        """
        if node.type == "herestring_redirect":
            return self.expander.value(node.named_children[-1])
        if node.type == "heredoc_redirect":
            return self._here_document(node, extra, later)
        targets = [self.expander.value(child) for child in node.children_by_field_name("destination")]
        operator = next((child.type for child in node.children if not child.is_named), "")
        extra += targets[1:]
        is_descriptor = operator == ">&" and (node.has_error or "".join(targets[:1]).isdecimal())
        if targets and ">" in operator and not is_descriptor:
            self.commands.append(self._new([], node, UNKNOWN))
            self.commands[-1].writes, self.commands[-1].appends = targets[:1], ">>" in operator
        elif operator == "<" and targets[:1] != ["/dev/null"]:
            self.reads += targets[:1]
            return UNKNOWN
        return ""

    def _here_document(self, node: Node, extra: list[str], later: list[Node]) -> str:
        text, is_quoted = "", False
        for child in node.named_children:
            if child.type == "heredoc_start":
                is_quoted = not set("'\"\\").isdisjoint(text_of(child))
            elif child.type == "heredoc_body":
                text = text_of(child) if is_quoted else self.expander.interpolated(child)
                # The grammar does not see backticks here, but the shell runs them.
                for source in [] if is_quoted else text_of(child).replace("\\`", "").split("`")[1::2]:
                    self._nested(source, self.cwd, {}, self.outer)
            elif child.type.endswith("_redirect"):
                self._redirect(child, extra, later)
            elif child in node.children_by_field_name("argument"):
                extra += self.expander.words(child)
            else:
                later.append(child)
        return text

    def _command(self, node: Node, stdin: str, extra: tuple[str, ...]) -> str:
        words: list[str] = []
        variables, reads, self.reads = dict(self.variables), self.reads, []
        for child in node.named_children:
            if child.type == "variable_assignment":
                variables |= self._assignment(child)
            elif child.type.endswith("_redirect"):
                stdin = self._redirect(child, words, []) or stdin
            elif child.type == "subshell":
                self._apart(child)
            else:
                words += self.expander.words(child.children[0] if child.type == "command_name" else child)
        command = self._new([*words, *extra], node, stdin)
        command.variables, command.reads, self.reads = variables, reads + self.reads, []
        self._follow(command, is_checked=bool(node.parent and node.parent.type != "program"))
        self.start(command)
        return outputs.printed(command)

    def _new(self, words: list[str], node: Node, stdin: str = "") -> Command:
        command = Command(words, self.cwd, stdin)
        command.node, command.outer, command.carrier = node, self.outer, self.carrier
        return command

    def _follow(self, command: Command, is_checked: bool) -> None:
        """What a builtin does to this shell."""
        if command.program in ("cd", "pushd"):
            before = self._variable("OLDPWD")
            typed = (command.operands() or [self._variable("HOME") if not command.args else "."])[0]
            place = next(iter(command.paths(typed)), UNKNOWN) if "-" not in command.args else before
            # In `cd typo; rm -rf *`, the second command runs where the first one started.
            if UNKNOWN in place or is_checked or self.commands or os.path.isdir(place):
                self.variables["OLDPWD"], self.cwd = self.cwd, os.path.normpath(place)
        elif command.program == "popd":
            self.cwd = next(
                (earlier.cwd for earlier in self.commands[::-1] if earlier.program == "pushd"), UNKNOWN
            )
        elif command.program == "read":
            first = command.stdin.partition("\n")[0] or UNKNOWN
            self.variables |= dict.fromkeys(command.operands(), first)
        elif command.program in ("source", ".", "eval"):
            self.has_sourced = True

    def start(self, command: Command) -> None:
        self.commands.append(command)
        for inner in wrappers.started_by(command):
            self.start(inner)
        for source, cwd in wrappers.scripts_of(command):
            self._nested(source, cwd, command.variables | wrappers.parameters(command), command)
        if carried := carriers.carried(command):
            self._carry(command, carried)

    def _carry(self, carrier: Command, carried: list[str] | str) -> None:
        before, self.carrier = self.carrier, carrier
        if isinstance(carried, str):
            self._nested(carried, UNKNOWN, carrier.variables, carrier)
        else:
            inner = carrier.inner(carried)
            inner.cwd, inner.carrier = UNKNOWN, carrier
            self.start(inner)
        self.carrier = before

    def _nested(self, source: str, cwd: str, variables: dict[str, str], outer: Command | None) -> None:
        before = self.cwd, self.variables, self.outer
        self.cwd, self.variables, self.outer = cwd, self.variables | variables, outer
        self.read(source, outer.stdin if outer and outer.stdin != source else "")
        self.cwd, self.variables, self.outer = before
