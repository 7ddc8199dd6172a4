"""A stand-in for GitLab's REST API, version 4, on loopback.

Its fields and system notes follow lib/api and app/services/system_notes in GitLab's source. It refuses a
parameter that it does not know, runs quick actions, and gives lists in pages, as GitLab does.
"""

import inspect
import itertools
import json
import re
import time
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

from .commits import Commits
from .gitea import ME, STRANGER, WRITER
from .shell import write

TOKEN = "glpat-" + "0" * 20
PEOPLE = [ME, WRITER, STRANGER]
REPORTER, DEVELOPER = 20, 30
QUICK_ACTION = re.compile(r"(?mi)^/(merge|approve|close|label)\b.*\n?")
PIPELINE_STATES = {"failure": "failed", "pending": "running", "success": "success"}
DEEDS = {"APPROVED": "approved this merge request", "REQUEST_CHANGES": "requested changes"}
REVIEWER_STATES = {"APPROVED": "approved", "REQUEST_CHANGES": "requested_changes", "COMMENT": "reviewed"}
PROJECT = "projects/(?P<project>[^/]+)"
PULL = rf"{PROJECT}/merge_requests/(?P<pull>\d+)"
ITEM = rf"{PROJECT}/(?:issues/(?P<issue>\d+)|merge_requests/(?P<pull>\d+))"
ROUTES = []


class Refusal(Exception):
    pass


def route(method, pattern):
    def register(function):
        ROUTES.append((method, re.compile(f"/api/v4/{pattern}"), function))
        return function

    return register


def user(login):
    return {"id": PEOPLE.index(login) + 1, "username": login, "name": login.title(), "state": "active"}


class Item(dict):
    """An issue or a merge request. Its keys are those of the API."""


class GitLab:
    def __init__(self):
        self.url, self.projects, self.quick_actions = "", [], []
        self.ids, self.seconds = itertools.count(1), itertools.count(int(time.time()) - 86_400)

    def now(self):
        return time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(next(self.seconds)))

    def repo(self, name="api", private=False, owner="acme/web"):
        self.projects.append(Project(self, f"{owner}/{name}", "private" if private else "public"))
        return self.projects[-1]

    def sign_in(self, home, **more):
        """Leave in a home what `glab auth login` would."""
        host = self.url.removeprefix("http://")
        entry = {"token": TOKEN, "user": ME, "api_protocol": "http", "api_host": host, **more}
        write(Path(home) / ".config/glab-cli/config.yml", json.dumps({"hosts": {host: entry}})).chmod(0o600)

    def answer(self, method, path, headers, body):
        address = urlsplit(path)
        if not address.path.startswith("/api/v4/"):
            return 302, {"Location": f"{self.url}/users/sign_in"}, ""
        if TOKEN not in (headers["Private-Token"], (headers["Authorization"] or "").removeprefix("Bearer ")):
            return 401, {}, {"message": "401 Unauthorized"}
        given = {
            name.removesuffix("[]"): values if name.endswith("[]") else values[0]
            for name, values in parse_qs(address.query).items()
        }
        page, size = int(given.pop("page", 1)), min(100, int(given.pop("per_page", 20)))
        try:
            found = self._call(method, address.path, given | (body or {}))
        except Refusal as refusal:
            return refusal.args[0], {}, {"message": refusal.args[1]}
        if not isinstance(found, list):
            return 201 if method == "POST" else 200, {}, found
        following = page + 1 if page * size < len(found) else ""
        return 200, {"X-Next-Page": following}, found[(page - 1) * size : page * size]

    def _call(self, method, path, given):
        for wanted, pattern, function in ROUTES:
            if wanted == method and (found := pattern.fullmatch(path)):
                named = {name: unquote(value) for name, value in found.groupdict().items() if value}
                arguments = self._subjects(named) | named | given
                try:
                    inspect.signature(function).bind(**arguments)
                except TypeError as error:
                    raise Refusal(400, str(error)) from None
                return function(**arguments)
        raise Refusal(404, "404 Not Found")

    def _subjects(self, named):
        if not (name := named.pop("project", None)):
            return {"gitlab": self}
        project = next((one for one in self.projects if name.lower() in (one.name, str(one.id))), None)
        if not project:
            raise Refusal(404, "404 Project Not Found")
        for kind, items in {"issue": project.issues, "pull": project.merge_requests}.items():
            if number := named.pop(kind, None):
                if int(number) not in items:
                    raise Refusal(404, "404 Not found")
                return {"project": project, "item": items[int(number)]}
        return {"project": project}


class Project(Commits):
    """What people do in one project, as in `gitea.Repo`."""

    def __init__(self, gitlab, name, visibility):
        super().__init__()
        self.gitlab, self.name, self.visibility, self.id = gitlab, name, visibility, next(gitlab.ids)
        self.owner, self.url = name.rpartition("/")[0], f"{gitlab.url}/{name}"
        self.remote, self.issues, self.merge_requests, self.jobs = f"{self.url}.git", {}, {}, []
        # A reporter may set labels, and not push.
        self.levels = {ME: DEVELOPER, WRITER: DEVELOPER, STRANGER: REPORTER}
        self.memberships = {}

    def issue_url(self, number):
        return f"{self.url}/-/issues/{number}"

    def pull_url(self, number):
        return f"{self.url}/-/merge_requests/{number}"

    def issue(self, title, body="", by=STRANGER):
        return self._add(self.issues, "#", self.issue_url, title, body, by)["iid"]

    def edit(self, number, by, title=None, body=None):
        issue = self.issues[number]
        issue |= {"title": title or issue["title"], "description": body or issue["description"]}
        said = f'<p>changed title from <code class="idiff">Old</code> to {title}</p>'
        self.note(issue, by, said if title else "changed the description", system=True)

    def label(self, number, name, by=WRITER):
        self.issues[number]["labels"].append(name)
        self._label_event(number, name, by, "add")

    def unlabel(self, number, name, by=WRITER):
        self.issues[number]["labels"].remove(name)
        self._label_event(number, name, by, "remove")

    def close(self, number, is_pull=False):
        self._item(number, is_pull)["state"] = "closed"

    def comment(self, number, body, by=WRITER, is_pull=False):
        self.note(self._item(number, is_pull), by, body)

    def comments(self, number, is_pull=False):
        notes = _notes(self, self._item(number, is_pull), "asc")
        return [(note["author"]["username"], note["body"]) for note in notes if not note["system"]]

    def pull(self, branch, title="Change", by=WRITER, body=""):
        pull = self._add(self.merge_requests, "!", self.pull_url, title, body, by)
        pull |= {"source_branch": branch, "target_branch": "main", "draft": title.startswith("Draft:")}
        pull |= {"source_project_id": self.id, "target_project_id": self.id, "has_conflicts": False}
        pull |= {"merge_commit_sha": None, "squash_commit_sha": None}
        pull.base, pull.versions, pull.reviewers, pull.approvers = self.tips["main"], [], {}, []
        self._take_in(pull)
        return pull["iid"]

    def push(self, number, files, by=WRITER):
        self.commit(self.merge_requests[number]["source_branch"], files)
        return self._take_in(self.merge_requests[number])

    def head(self, number):
        return self.merge_requests[number]["sha"]

    def status(self, commit, state, name="ci", output="", url=""):
        job = {"id": next(self.gitlab.ids), "name": name, "status": PIPELINE_STATES[state], "web_url": url}
        self.jobs = [old for old in self.jobs if (old.sha, old["name"]) != (commit, name)]
        self.jobs.append(Item(job, allow_failure=False))
        self.jobs[-1].sha, self.jobs[-1].trace = commit, output

    def request(self, number, login):
        pull = self.merge_requests[number]
        first = {"user": user(login), "created_at": self.gitlab.now()}
        pull.reviewers[login] = pull.reviewers.get(login, first) | {"state": "unreviewed"}
        self.note(pull, pull["author"]["username"], f"requested review from @{login}", system=True)

    def review(self, number, event="COMMENT", body="", by=WRITER, comments=()):
        pull = self.merge_requests[number]
        for path, line, text in comments:
            self.note(pull, by, text, position={"head_sha": pull["sha"], "new_path": path, "new_line": line})
        if body:
            self.note(pull, by, body)
        self.note(pull, by, DEEDS.get(event, "left review comments"), system=True)
        if by in pull.reviewers:
            pull.reviewers[by]["state"] = REVIEWER_STATES[event]
        if event == "APPROVED":
            pull.approvers.append(by)

    def merge(self, number, how="merge", by=WRITER):
        pull = self.merge_requests[number]
        merged = self.commit("main", self.files[pull["sha"]])
        pull |= {"state": "merged", "draft": False, f"{how}_commit_sha": merged}
        return merged

    def note(self, item, by, body, system=False, position=None):
        note = {"id": next(self.gitlab.ids), "body": self._without_actions(body), "author": user(by)}
        note |= {"created_at": self.gitlab.now(), "system": system, "resolvable": bool(position)}
        if position:
            note |= {"type": "DiffNote", "resolved": False, "position": {"old_line": None, **position}}
        item.talks.append({"id": f"{note['id']:040x}", "individual_note": not position, "notes": [note]})
        return item.talks[-1]

    def pipeline(self, pull):
        """That of the newest commit that has one, as GitLab keeps showing it after a push."""
        for commit in self.history(pull["sha"]):
            if states := {job["status"] for job in self.jobs if job.sha == commit}:
                state = next(state for state in PIPELINE_STATES.values() if state in states)
                place = {"sha": commit, "ref": pull["source_branch"], "web_url": f"{self.url}/-/pipelines/1"}
                return {"id": int(commit[:8], 16), "project_id": self.id, "status": state, **place}
        return None

    def _without_actions(self, text):
        self.gitlab.quick_actions += QUICK_ACTION.findall(text.replace("\r", ""))
        return QUICK_ACTION.sub("", text.replace("\r", "")).strip()

    def _add(self, items, sign, link, title, body, by):
        number, now = len(items) + 1, self.gitlab.now()
        item = items[number] = Item(id=next(self.gitlab.ids), iid=number, project_id=self.id, title=title)
        item |= {"description": self._without_actions(body) or None, "author": user(by), "state": "opened"}
        item |= {"labels": [], "references": {"full": f"{self.name}{sign}{number}"}, "web_url": link(number)}
        item |= {"created_at": now, "updated_at": now}
        item.talks, item.label_events = [], []
        return item

    def _item(self, number, is_pull):
        return (self.merge_requests if is_pull else self.issues)[number]

    def _label_event(self, number, name, by, action):
        event = {"id": next(self.gitlab.ids), "user": user(by), "created_at": self.gitlab.now()}
        self.issues[number].label_events.append(event | {"label": {"name": name}, "action": action})

    def _take_in(self, pull):
        pull["sha"] = self.tips[pull["source_branch"]]
        pull.versions.insert(0, {"head_commit_sha": pull["sha"], "created_at": self.gitlab.now()})
        return pull["sha"]


@route("GET", "user")
def _me(gitlab):
    return user(ME)


@route("GET", "users")
def _users(gitlab, username):
    return [user(login) for login in PEOPLE if login == username]


@route("GET", "(?:groups/(?P<group>[^/]+)/)?merge_requests")
def _search(gitlab, state, scope, non_archived, group="", author_username=None, reviewer_username=None):
    projects = [one for one in gitlab.projects if not group or one.name.startswith(f"{group}/")]
    if group and not projects:
        raise Refusal(404, "404 Group Not Found")
    return [
        pull
        for project in projects
        for pull in project.merge_requests.values()
        if pull["state"] == state
        and author_username in (None, pull["author"]["username"])
        and reviewer_username in (None, *pull.reviewers)
    ]


@route("GET", PROJECT)
def _project(project):
    return {"id": project.id, "path_with_namespace": project.name, "visibility": project.visibility}


@route("GET", rf"{PROJECT}/members/all/(?P<member>\d+)")
def _member(project, member):
    login = PEOPLE[int(member) - 1]
    return user(login) | {
        "access_level": project.levels[login],
        "membership_state": project.memberships.get(login, "active"),
    }


@route("GET", f"{PROJECT}/issues")
def _issues(project, state, labels, sort="desc"):
    def matches(issue):
        return issue["labels"] if labels == "Any" else set(labels.split(",")) <= set(issue["labels"])

    found = [issue for issue in project.issues.values() if issue["state"] == state and matches(issue)]
    return found if sort == "asc" else found[::-1]


@route("GET", ITEM)
def _one(project, item, **_):
    """A list of merge requests lacks what this adds."""
    if "sha" not in item:
        return item
    commits = {"base_sha": item.base, "start_sha": item.base, "head_sha": item["sha"]}
    return item | {"diff_refs": commits, "head_pipeline": project.pipeline(item)}


@route("GET", f"{ITEM}/resource_label_events")
def _label_events(project, item):
    return item.label_events


@route("GET", f"{ITEM}/notes")
def _notes(project, item, sort="desc"):
    notes = [note for talk in item.talks for note in talk["notes"]]
    return sorted(notes, key=lambda note: note["id"], reverse=sort == "desc")


@route("POST", f"{ITEM}/notes")
def _add_note(project, item, body):
    return project.note(item, ME, body)["notes"][0]


@route("GET", f"{PROJECT}/merge_requests")
def _pulls(project, source_branch, target_branch):
    wanted, pulls = (source_branch, target_branch), reversed(project.merge_requests.values())
    return [pull for pull in pulls if (pull["source_branch"], pull["target_branch"]) == wanted]


@route("POST", f"{PROJECT}/merge_requests")
def _add_pull(project, source_branch, target_branch, title, description):
    if any(pull["state"] == "opened" for pull in _pulls(project, source_branch, target_branch)):
        raise Refusal(409, ["Another open merge request already exists for this source branch"])
    return project.merge_requests[project.pull(source_branch, title, ME, description)]


@route("GET", f"{PULL}/discussions")
def _talks(project, item, sort="asc"):
    return item.talks


@route("POST", f"{PULL}/discussions")
def _add_talk(project, item, body, position):
    needed = {"position_type", "base_sha", "start_sha", "head_sha", "old_path", "new_path", "new_line"}
    if set(position) != needed or position["new_path"] not in project.patches(item.base, item["sha"]):
        raise Refusal(400, '400 Bad request - Note {:line_code=>["must be a valid line code"]}')
    return project.note(item, ME, body, position=position)


@route("PUT", rf"{PULL}/discussions/(?P<name>\w+)")
def _resolve(project, item, name, resolved):
    (talk,) = (talk for talk in item.talks if talk["id"] == name)
    for note in talk["notes"]:
        note["resolved"] = resolved
    return talk


@route("GET", f"{PULL}/approvals")
def _approvals(project, item):
    return {"approved": bool(item.approvers), "approved_by": [{"user": user(by)} for by in item.approvers]}


@route("GET", f"{PULL}/reviewers")
def _reviewers(project, item):
    return list(item.reviewers.values())


@route("GET", f"{PULL}/versions")
def _versions(project, item):
    return item.versions


@route("GET", f"{PROJECT}/repository/compare")
def _compare(project, to, straight, **start):
    patches = project.patches(start["from"], to).items()
    diffs = [
        {"old_path": path, "new_path": path, "diff": f"{hunk}\n", "new_file": True} for path, hunk in patches
    ]
    return {"diffs": diffs, "compare_timeout": False}


@route("GET", f"{PROJECT}/repository/merge_base")
def _merge_base(project, refs):
    if not set(refs) <= set(project.files):
        raise Refusal(400, "Could not find ref")
    return {"id": next(commit for commit in project.history(refs[0]) if commit in project.history(refs[1]))}


@route("GET", rf"{PROJECT}/pipelines/(?P<pipeline>\d+)/(?P<kind>jobs|bridges)")
def _jobs(project, pipeline, kind):
    return [job for job in project.jobs if kind == "jobs" and int(job.sha[:8], 16) == int(pipeline)]


@route("GET", rf"{PROJECT}/repository/commits/(?P<commit>\w+)/statuses")
def _statuses(project, commit, pipeline_id):
    """Jobs are listed here too, without their pages."""
    fields = ("id", "name", "status", "allow_failure")
    return [{name: job[name] for name in fields} for job in project.jobs if job.sha == commit]


@route("GET", rf"{PROJECT}/jobs/(?P<number>\d+)/trace")
def _trace(project, number):
    return next(job.trace for job in project.jobs if job["id"] == int(number))
