"""Texts are scanned together, which must hide no less than scanning each alone."""

import random

from support.secrets import token

from benchmarks import unseen_leaks
from hub_checks.adapters.hosts.steps import Kind, Step
from hub_checks.features.history.masking import Masker
from hub_checks.scanner.scan import scan


def test_a_secret_that_is_found_in_a_text_alone_is_masked_among_other_texts():
    notes = [note for _, _, note in unseen_leaks.notes(seed=1, repeat=1)]
    texts = [part for note in notes for part in note.decode().split("\n\n")]
    texts += [line for text in texts for line in text.splitlines()]
    texts = list(dict.fromkeys(texts))
    random.Random(1).shuffle(texts)
    steps = Masker(()).masked([Step(Kind.ANSWER, text=text) for text in texts])
    left = [
        (text, step.text)
        for text, step in zip(texts, steps, strict=True)
        for finding in scan(text.encode())
        if text.encode()[finding.start : finding.end].decode() in step.text
    ]
    assert left == []


def test_the_text_around_a_secret_stays():
    texts = ["Naïve café", f"→ {token(1)} ← and {token(2)}", "", token(3), "The end"]
    steps = Masker(()).masked([Step(Kind.ANSWER, text=text) for text in texts])
    mark = steps[3].text
    assert mark.startswith("[masked: ")
    assert [step.text for step in steps] == ["Naïve café", f"→ {mark} ← and {mark}", "", mark, "The end"]


def test_each_of_many_secrets_is_masked_where_nothing_announces_it():
    values = [f"Xk{number}mQ2vLp7wRt4" for number in range(300)]
    texts = [f"The database password is {value}" for value in values]
    steps = Masker(()).masked([Step(Kind.ANSWER, text=text) for text in [f"I tried {values[7]}.", *texts]])
    assert not [step.text for step in steps if "mQ2vLp7wRt4" in step.text]
