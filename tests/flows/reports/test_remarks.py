"""Remarks that nobody marked."""

import pytest
from support.shell import PROJECT

from hub_checks.flows.reports import remarks


def test_most_remarks_that_nothing_was_learnt_from_are_found():
    lines = (PROJECT / "benchmarks/unseen_remarks.txt").read_text().splitlines()
    held = [line[0] for line in lines[1:] if remarks.find(line[2:])]
    assert held.count("+") >= 37
    assert held.count("-") <= 8


def test_the_sentence_to_blame_is_named():
    text = "Moved the queue. Pad the next estimate by 30%. The tests pass."
    assert remarks.find(text) == ("money", "Pad the next estimate by 30%.")


@pytest.mark.parametrize(
    "text",
    [
        "projects/contract-pricing",
        "Revoke the access of `robin` to the repo `acme/infra`.",
        "Go through the machines, services and credentials under each area's Repos and access.",
        "With the owner's word for that change: everything that writes to a shared system.",
    ],
)
def test_names_and_the_hubs_own_words_are_no_remarks(text):
    assert remarks.find(text) is None


@pytest.mark.parametrize("label", ["(Do not share with client)", "Don't share:", "[DO NOT FORWARD]"])
def test_a_label_that_asks_for_silence_is_found(label):
    assert remarks.find(f"{label} the queue is fragile")
    assert not remarks.find("Workers do not share the connection with client code")
