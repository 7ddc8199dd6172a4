"""Issues on GitHub, who labelled them, and comments on them and on pull requests."""

import json
from typing import TypeVar

from ..gaps import Blocked
from ..values import Comment, Issue, Labelling, Ref
from .api import PAGE_INFO, Api, Node, Page, repo_field, shaped
from .nodes import Actor, CommentNode, Repository, login_of
from .pulls import AUTHOR, COMMENTS

Shape = TypeVar("Shape")
MOST_PAGES = 200
# An issue takes at most 100 labels.
ISSUE = (
    f"repository {{ nameWithOwner }} number url title body {AUTHOR} state updatedAt "
    "labels(first: 100) { nodes { name } }"
)
ACTOR = "actor { kind: __typename login } createdAt"
EVENTS = (
    f"kind: __typename ... on LabeledEvent {{ {ACTOR} label {{ name }} }} "
    f"... on UnlabeledEvent {{ {ACTOR} label {{ name }} }} ... on RenamedTitleEvent {{ {ACTOR} }}"
)


class _Label(Node):
    name: str


class _Labels(Node):
    nodes: list[_Label]


class _Issue(Node):
    repository: Repository
    number: int
    url: str
    title: str
    body: str
    author: Actor | None
    state: str
    updated_at: str
    labels: _Labels

    def issue(self) -> Issue:
        return Issue(
            ref=Ref(self.repository.name_with_owner.lower(), self.number),
            url=self.url,
            title=self.title,
            body=self.body,
            author=_name(self.author),
            is_open=self.state == "OPEN",
            labels=[label.name for label in self.labels.nodes],
            updated=self.updated_at,
        )


class _Event(Node):
    kind: str
    actor: Actor | None
    created_at: str
    label: _Label | None = None


class _Edit(Node):
    editor: Actor | None
    edited_at: str


def find(api: Api, ref: Ref) -> Issue | None:
    field = repo_field(ref.repo, f"issue(number: {ref.number}) {{ {ISSUE} }}")
    found = api.query(field, lambda error: error.is_missing).at("repository", "issue")
    return shaped(found, _Issue).issue() if found else None


def labelled(api: Api, repo: str, label: str) -> list[Issue]:
    wanted = f"states: OPEN, labels: [{json.dumps(label, ensure_ascii=False)}], "
    found = [node.issue() for node in _all(api, repo, "", "issues", wanted, ISSUE, _Issue)]
    return sorted(found, key=lambda issue: issue.ref)


def labelling(api: Api, issue: Issue, label: str) -> Labelling | None:
    repo, parent = issue.ref.repo, f"issue(number: {issue.ref.number})"
    kinds = "itemTypes: [LABELED_EVENT, UNLABELED_EVENT, RENAMED_TITLE_EVENT], "
    events = _all(api, repo, parent, "timelineItems", kinds, EVENTS, _Event)
    places = [
        at for at, event in enumerate(events) if event.label and event.label.name.lower() == label.lower()
    ]
    if not places or (last := events[places[-1]]).kind != "LabeledEvent":
        return None
    edits = _all(
        api, repo, parent, "userContentEdits", "", "editor { kind: __typename login } editedAt", _Edit
    )
    editors = [event.actor for event in events[places[-1] :] if event.kind == "RenamedTitleEvent"]
    editors += [edit.editor for edit in edits if edit.edited_at >= last.created_at]
    return Labelling(_name(last.actor), last.created_at, list(dict.fromkeys(map(_name, editors))))


def comments(api: Api, ref: Ref, is_pull: bool) -> list[Comment]:
    parent = f"{'pullRequest' if is_pull else 'issue'}(number: {ref.number})"
    return [
        node.comment()
        for node in _all(api, ref.repo, parent, "comments", "", COMMENTS.selection, CommentNode)
    ]


def _name(actor: Actor | None) -> str:
    """An app's name is marked, since a user may have the same."""
    return f"{login_of(actor)}[bot]" if actor and actor.kind == "Bot" else login_of(actor)


def _all(
    api: Api, repo: str, parent: str, name: str, filters: str, selection: str, shape: type[Shape]
) -> list[Shape]:
    """Every item of a list that the repo has, or a `parent` in it."""
    found: list[Shape] = []
    after = ""
    for _ in range(MOST_PAGES):
        field = f"{name}({filters}first: 100{after}) {{ {PAGE_INFO} nodes {{ {selection} }} }}"
        answer = api.query(repo_field(repo, f"parent: {parent} {{ {field} }}" if parent else field))
        page = shaped(answer.at("repository", *(["parent"] if parent else []), name), Page[object])
        found += [shaped(node, shape) for node in page.nodes]
        if not page.has_more:
            return found
        after = page.after
    raise Blocked(f"GitHub has over {MOST_PAGES} pages of {name} in {repo}")
