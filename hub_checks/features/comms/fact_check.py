"""What a draft says about pull requests, held against the live forge. It knows English wording only."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hub_checks.adapters import chat, forges
from hub_checks.adapters.forges import links, locating
from hub_checks.adapters.forges.gaps import NoLogin
from hub_checks.adapters.forges.links import PullLink
from hub_checks.adapters.forges.protocol import Forge
from hub_checks.adapters.forges.values import Checks, PullRequest, PullState, ReviewState, parse_ref
from hub_checks.base import config
from hub_checks.base.errors import UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import Draft

MOST_PULL_REQUESTS = 20
ASKS = re.compile(
    r"\b(?:(?:please|pls|(?:can|could|would|will) (?:you|someone)(?: please)?|mind) (?:re-?)?"
    r"(?:review|approv|look|(?:take|have) a(?:nother)? look)"
    r"|ptal|ready for (?:\w+ )?(?:re-?)?review|up for review"
    r"|(?:needs?|awaits?|awaiting|waiting (?:for|on)|requesting) (?:\S+ ){0,2}(?:re-?)?(?:review|approval)"
    r"|review,? please)"
)
OPEN = re.compile(
    r"\b(?:(?:is|are|still|remains?) (?:open|pending|in review)|open (?:pr|pull)|unmerged|awaiting"
    r"|ready to (?:be )?merge|not (?:yet )?(?:been )?merged)"
    r"|n't (?:yet )?(?:been )?merged|^\W*open\W*$"
)
REFERS_BACK = re.compile(
    r"(?:it|this|that|(?:the|this|that) (?:pr|mr|pull request))"
    r"(?:'s| is| was| has| got| now| been| just| still)+ "
    r"(?:merged|landed|approved|closed|open|unmerged)\b"
)
DONE = re.compile(r"\b(merged|landed|approved|closed)\b")
CHECKS = re.compile(
    r"\b(?:ci|checks|the build|the pipeline)(?:'s| is| are| has| have| now| all| still)* "
    r"(?:(green|pass(?:es|ed|ing)?)|red|fail(?:s|ed|ing)?)\b"
)
CHECK_STATES = {
    Checks.PASSING: "pass",
    Checks.FAILING: "fail",
    Checks.NONE: "do not exist",
    Checks.RUNNING: "have not finished",
}
# With one of these before it, "merged" claims nothing.
HEDGE = re.compile(r"n't\b|\b(?:not|never|no longer|once|when|after|before|until|if|be|gets?|being)\b")
REVIEWED = re.compile(
    r"\b(?:approved?|reviewed|lgtm|looks good|commented|left|review (?:is )?posted|posted)\b"
)
# Besides links and names, all that a line may hold and still only restate a review.
FILLER = re.compile(
    r"(?:approved?|reviewed|reviews?|lgtm|looks|good|comment(?:s|ed)?|left|posted|i|ve|have|has|my|a|an|the|it|is"
    r"|this|your|pr|on|to|me|and|with|just|now|done|thanks|some|few|one|two|nits?|minor|inline|[0-9]+|"
    + "|".join(forges.FORGES)
    + ")"
)


class Facts(NamedTuple):
    """What a forge says of a linked pull request, which is None if there is no such one."""

    forge: Forge
    # As a message calls it.
    name: str
    pull: PullRequest | None
    me: str

    def reviewed_head(self) -> list[str]:
        """Those whose last review is of the present head."""
        if not self.pull:
            return []
        return [login for login, review in self.pull.last_reviews().items() if review.head == self.pull.head]

    def shows_my_review(self) -> bool:
        """Whether it has my review at its head, or from before it was merged."""
        if self.pull and self.pull.state == PullState.MERGED:
            return self.me in self.pull.verdicts()
        return self.me in self.reviewed_head()


def look_up(hub: Hub, link: PullLink, with_checks: bool = False) -> Facts | None:
    """Ask the server that a link names. None for one that the owner has not signed in to."""
    if not (repo := locating.of_link(hub, link)):
        return None
    ref = repo.ref(link.number)
    name = str(ref) if link.host == repo.forge.public_server else str(link)
    if not parse_ref(str(ref)):
        return Facts(repo.forge, name, None, "")
    try:
        connection = repo.connect(hub)
    except NoLogin:
        return None
    pull = connection.find(ref, with_talk=with_checks)
    return Facts(repo.forge, name, pull, connection.me)


class Live:
    """Asks about each pull request once, on the server that its link names."""

    def __init__(self, hub: Hub, draft: Draft) -> None:
        self.hub, self.draft, self.service = hub, draft, chat.of_hub(hub)
        self.refs = links.find(whole := "\n".join([draft.text, *draft.claims]))
        if len(self.refs) > MOST_PULL_REQUESTS:
            raise UnknownError(
                f"it links over {MOST_PULL_REQUESTS} pull requests, too many to check", next_step="split it"
            )
        with_checks = bool(CHECKS.search(self._words(whole)))
        self.facts = {ref: facts for ref in self.refs if (facts := look_up(hub, ref, with_checks))}

    def contradictions(self) -> Iterator[str]:
        for facts in self.facts.values():
            if not facts.pull:
                yield f"{facts.name} does not exist on {facts.forge.title}, or you may not see it"
        for line in [*self.draft.text.split("\n"), *self.draft.claims]:
            for words, refs in self._statements(line):
                for ref in refs:
                    if (found := self.facts.get(ref)) and found.pull:
                        yield from _about_state(found.name, found.pull, words)
                        yield from _about_checks(found.name, found.pull, words)
                        yield from self._about_asking(found, found.pull.requested, words, line)

    def unchecked(self) -> Iterator[str]:
        """The claims that no forge can bear out or contradict."""
        for line in self.draft.text.split("\n"):
            for words, refs in self._statements(line):
                if _is_claim(words):
                    yield from (f"what it says of {ref}" for ref in refs if ref not in self.facts)
                if self.refs and not refs and _asserted(CHECKS, words):
                    yield "which pull request's checks it means"
        for number, claim in enumerate(self.draft.claims, 1):
            if not any(self._is_checked(words, refs) for words, refs in self._statements(claim)):
                yield f"claim {number} of its header"

    def is_answered_by_my_review(self) -> bool:
        return bool(self.refs) and all(map(self._shows_my_review, self.refs))

    def only_restates(self) -> bool:
        words = self._words(self.draft.text)
        is_bare = all(FILLER.fullmatch(word) for word in re.findall(r"\w+", re.sub(r":[\w+-]+:", " ", words)))
        return (
            is_bare and "?" not in words and bool(REVIEWED.search(words)) and self.is_answered_by_my_review()
        )

    def _statements(self, line: str) -> Iterator[tuple[str, list[PullLink]]]:
        """The words of each clause, and the pull requests that they are about."""
        for clause in _clauses(line):
            words = self._words(clause)
            # "Can you review?", "CI is green" and "It is merged" often follow the sentence with the link.
            refers_back = ASKS.search(words) or CHECKS.search(words) or REFERS_BACK.match(words)
            nearby = (links.find(line) or self.refs) if refers_back else []
            yield words, links.find(clause) or (nearby if len(nearby) == 1 else [])

    def _words(self, text: str) -> str:
        return " ".join(self.service.without_links(text).replace("’", "'").lower().split())

    def _is_checked(self, words: str, refs: list[PullLink]) -> bool:
        if not refs or not all(ref in self.facts for ref in refs):
            return False
        if REVIEWED.search(words) and all(map(self._shows_my_review, refs)):
            return True
        return _is_claim(words)

    def _shows_my_review(self, ref: PullLink) -> bool:
        found = self.facts.get(ref)
        return found is not None and found.shows_my_review()

    def _about_asking(self, found: Facts, requested: list[str], words: str, line: str) -> Iterator[str]:
        if not (ASKS.search(words) or (self.draft.asks and len(self.refs) == 1)):
            return
        logins = chat.settings(config.require(self.hub)).github_logins
        names = re.findall(r"@([\w-]+)", line) or re.findall(r"@([\w-]+)", self.draft.text)
        for login in (logins.get(name, name).lstrip("@").lower() for name in [*names, *self.draft.asks]):
            if login in found.reviewed_head() and login not in requested:
                yield f"{login} has already reviewed {found.name} at its head"


def _about_state(name: str, pull: PullRequest, words: str) -> Iterator[str]:
    # "Closed, not merged" is true.
    is_over = pull.state == PullState.MERGED or (pull.state == PullState.CLOSED and "merged" not in words)
    if is_over and (OPEN.search(words) or ASKS.search(words)):
        yield f"{name} is {pull.state}, and the draft treats it as open"
    holds = {
        "merged": pull.state == PullState.MERGED,
        "landed": pull.state == PullState.MERGED,
        "closed": not pull.is_open,
        "approved": any(review.state == ReviewState.APPROVED for review in pull.verdicts().values()),
    }
    for said in _asserted(DONE, words):
        if not holds[said[1]]:
            yield f"{name} is not {said[1]}; it is {pull.state}"


def _about_checks(name: str, pull: PullRequest, words: str) -> Iterator[str]:
    """What contradicts its word on CI. The last counts, as in "CI failed at first; now CI is green"."""
    *_, said = [None, *CHECKS.finditer(words)]
    if said and not _is_hedged(said):
        state = CHECK_STATES[pull.checks]
        if state != ("pass" if said[1] else "fail"):
            yield f"the checks of {name} {state}"


def _is_claim(words: str) -> bool:
    return bool(
        OPEN.search(words) or ASKS.search(words) or _asserted(DONE, words) or _asserted(CHECKS, words)
    )


def _asserted(phrase: re.Pattern[str], words: str) -> list[re.Match[str]]:
    return [said for said in phrase.finditer(words) if not _is_hedged(said)]


def _is_hedged(said: re.Match[str]) -> bool:
    return bool(HEDGE.search(said.string, 0, said.start())) or said.string.endswith("?")


def _clauses(line: str) -> Iterator[str]:
    for sentence in re.split(r"(?<=[.!?;])\s+(?!\|)", line):
        yield from (
            re.split(r",\s| and | but | while ", sentence) if len(links.find(sentence)) > 1 else [sentence]
        )
