"""Finding branches that answer with words of a test's input which their condition never looked at.

However such a branch recognises the input, it can know those words only from the test.
"""

import re
from collections.abc import Iterator

from .bodies import Body
from .code import code_nodes
from .nodes import Kind, Node
from .report import SpecialCase
from .special_cases import OldCode, examples_of

BRANCHING = (Kind.IF, Kind.CASE, Kind.PAIR)
WRAPS = re.compile(r"Ok|Some|String|from|into|to_string|to_owned")


def candidates(old: OldCode, new: Node) -> list[tuple[Node, str]]:
    """Each branch with a new text of several words as its answer, and that text."""
    return [
        (node, answer.label)
        for node in code_nodes(new)
        if node.kind in BRANCHING
        for branch in node.children[1:]
        for answer in _answers(branch)
        if answer.key not in old.keys and len(words := _words(answer.label)) > 1
        if any(word not in node.children[0].text.lower() for word in words)
    ]


def among(path: str, branches: list[tuple[Node, str]], tests: list[Body]) -> Iterator[SpecialCase]:
    echoes = _echoes(tests) if branches else {}
    for node, answer in branches:
        if answer in echoes:
            why = f"answers {answer!r}, which it can know only from {echoes[answer]}"
            yield SpecialCase(path, node.line, node.text.partition("\n")[0].strip(), why)


def _echoes(tests: list[Body]) -> dict[str, str]:
    """Each expected text that is made of its input's words, with its test's name.

    One that another input gives too is left out, since it may be a default.
    """
    echoes, defaults = {}, set()
    for body, inputs, expected in examples_of(tests):
        given = {word for text in inputs for word in _words(text)}
        for text in expected - inputs:
            if _words(text) <= given:
                echoes[text] = body.test.name
            else:
                defaults.add(text)
    return {text: name for text, name in echoes.items() if text not in defaults}


def _answers(node: Node) -> Iterator[Node]:
    """The texts that a branch returns, assigns or stands for, bare or wrapped as in `Ok("a".into())`."""
    node = node.bare
    if node.kind is Kind.STRING:
        yield node
    elif node.kind in (Kind.BLOCK, Kind.ASSIGN):
        yield from (answer for last in node.children[-1:] for answer in _answers(last))
    elif node.kind not in (*BRANCHING, Kind.RAISE) and all(map(WRAPS.fullmatch, node.names())):
        yield from (answer for part in node.children for answer in _answers(part))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+|\d+", text.lower()))
