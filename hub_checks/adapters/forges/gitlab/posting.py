"""Posting a review on GitLab, where each comment is a request of its own.

Its way to publish several at once would also publish the owner's unsent comments.
"""

from msgspec import Struct

from ..gaps import Blocked, NotPosted
from ..rest import Rest
from ..values import ChangedFile, LineComment, Ref
from . import reviews, text
from .shapes import Discussion, MergeRequest, Note, login_of, path_of, project_path

STATUSES = {"new_file": "added", "deleted_file": "removed", "renamed_file": "renamed"}


class FileDiff(Struct):
    old_path: str
    new_path: str
    diff: str
    new_file: bool = False
    deleted_file: bool = False
    renamed_file: bool = False

    def changed(self) -> ChangedFile:
        status = next((name for flag, name in STATUSES.items() if getattr(self, flag)), "modified")
        return ChangedFile(self.new_path, status, self.diff.removesuffix("\n") if "@@" in self.diff else "")


class Comparison(Struct):
    diffs: list[FileDiff]
    # Also set when the diff is over the server's limits.
    compare_timeout: bool = False


def compare(api: Rest, repo: str, base: str, head: str) -> Comparison:
    query = {"from": base, "to": head, "straight": "true"}
    return api.get(f"{project_path(repo)}/repository/compare", Comparison, query)


def post_review(api: Rest, me: str, ref: Ref, head: str, body: str, comments: list[LineComment]) -> Note:
    """Post the comments that are not there yet, and last the body, by which the review is recognized."""
    try:
        missing = _missing(api, me, ref, head, comments) if comments else []
    except Blocked as error:
        raise NotPosted(error.why, may_pass=True) from None
    posted = 0
    try:
        for comment in missing:
            api.post(f"{path_of(ref)}/discussions", comment, Discussion)
            posted += 1
        return api.post(f"{path_of(ref)}/notes", {"body": reviews.marked(head, text.harmless(body))}, Note)
    except NotPosted as error:
        if posted:
            raise Blocked(
                f"{posted} of the review's comments are posted, and the rest is not; {error.why}"
            ) from None
        raise


def _missing(api: Rest, me: str, ref: Ref, head: str, comments: list[LineComment]) -> list[object]:
    refs = api.get(path_of(ref), MergeRequest).diff_refs
    if not refs or not refs.base_sha or refs.head_sha != head:
        raise NotPosted(f"{ref} is no longer at {head[:9]}", may_pass=False)
    files = {file.new_path: file for file in compare(api, ref.repo, refs.base_sha, head).diffs}
    there = [
        (note.position.new_path, note.position.old_line, note.position.new_line, note.body.split())
        for talk in api.pages(f"{path_of(ref)}/discussions", Discussion)
        for note in talk.notes
        if note.position and note.position.head_sha == head and login_of(note.author) == me
    ]
    missing: list[object] = []
    for comment in comments:
        file, body = files.get(comment.path), text.harmless(comment.body)
        if not file or not (lines := file.changed().lines_at(comment.side, comment.line)):
            raise NotPosted(
                f"GitLab's diff does not show line {comment.line} of {comment.path}", may_pass=False
            )
        # A line that did not change is named on both sides.
        place = {
            "old_path": file.old_path,
            "new_path": file.new_path,
            "old_line": lines[0],
            "new_line": lines[1],
        }
        commits = {"base_sha": refs.base_sha, "start_sha": refs.start_sha, "head_sha": head}
        position = {name: value for name, value in (place | commits).items() if value}
        if (comment.path, *lines, body.split()) not in there:
            missing.append({"body": body, "position": {"position_type": "text", **position}})
    return missing
