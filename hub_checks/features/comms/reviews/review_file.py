"""The review that an agent wrote: its form, what it may not hold, and what it means for the owner."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from hub_checks.adapters.forges.values import Side
from hub_checks.adapters.walls import reach
from hub_checks.base import files
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.reviews import Advice
from hub_checks.features.comms import wording
from hub_checks.scanner.allow_list import AllowList
from hub_checks.scanner.display import one_line
from hub_checks.scanner.scan import scan

from .asks import NOT_PROSE, TAG

MOST_CHARACTERS, MOST_COMMENTS = 1500, 50
VERDICT = re.compile(
    r"(?im)\blgtm\b|\bI approve\b"
    r"|^[^\w\n]{0,9}(approv(ed?|ing)|request(ing)? changes|ship it)[ *_]{0,9}([.!,:]|$)"
)


class Comment(Struct, forbid_unknown_fields=True):
    path: Annotated[str, Meta(min_length=1, max_length=1000)]
    line: Annotated[int, Meta(ge=1)]
    body: str
    side: Side = "RIGHT"


class Finding(Struct):
    kind: Literal["nit", "consider", "question", "blocking"]


class Review(Struct, forbid_unknown_fields=True):
    head: Annotated[str, Meta(pattern=r"^[0-9a-f]{40}\Z")]
    body: str
    findings: list[Finding]
    comments: Annotated[list[Comment], Meta(max_length=MOST_COMMENTS)] = []
    escalate: str = ""

    def texts(self) -> dict[str, str]:
        return {"the body": self.body} | {
            f"comment {at}": comment.body for at, comment in enumerate(self.comments, 1)
        }

    def verdict(self) -> tuple[Advice, str]:
        """What it means for the owner, and why. A tag in the text counts even if `findings` leaves it out."""
        tags = {tag.lower() for text in self.texts().values() for tag in TAG.findall(text)}
        kinds = tags | {finding.kind for finding in self.findings}
        reasons = [f"a {name}" for name in ("blocking finding", "question") if name.split()[0] in kinds]
        why = "; ".join(filter(None, [*reasons, one_line(self.escalate, 200)]))
        return Advice.NEEDS_READ if why else Advice.APPROVABLE, why


def read(path: str) -> Review:
    reach.require_readable(path)
    try:
        return msgspec.json.decode(files.read_text(path), type=Review)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise HubError(
            f"the file is no review: {one_line(str(error), 200)}; the transcript shows the form"
        ) from None


def lint(hub: Hub, review: Review) -> None:
    problems = [f"{name} {fault}" for name, text in review.texts().items() for fault in _problems(hub, text)]
    if scan("\n".join(comment.path for comment in review.comments).encode(), AllowList(hub)):
        problems.append("a path holds a secret")
    if len(review.findings) < len(review.comments):
        problems.append("each comment needs an entry in findings")
    if problems:
        raise HubError(f"correct the file: {one_line('; '.join(problems), 1000)}")


def _problems(hub: Hub, text: str) -> Iterator[str]:
    if not text.strip():
        yield "is empty"
    if len(text) > MOST_CHARACTERS:
        yield f"has {len(text)} characters, and {MOST_CHARACTERS} is the most"
        return
    if found := scan(text.encode(), AllowList(hub)):
        yield f"holds a secret ({found[0].rule})"
    prose = NOT_PROSE.sub(" ", text)
    if VERDICT.search(prose):
        yield "gives a verdict, which is the owner's"
    yield from wording.breaches(hub, text, prose)
