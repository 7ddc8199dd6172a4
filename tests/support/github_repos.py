"""Repos on the stand-in for GitHub, with issues, branches and checks."""

import re

from .commits import Commits
from .gitea import STRANGER, WRITER
from .github import ME, Refusal, actor

REVIEW_STATES = {"COMMENT": "COMMENTED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "APPROVED": "APPROVED"}
# Someone who triages may set labels, and is given as a reader.
PERMISSIONS = {ME: "write", WRITER: "write", STRANGER: "read"}


class Repo(Commits):
    """What people do in one repo, as in `gitea.Repo`."""

    def __init__(self, github, host, name, private):
        super().__init__()
        self.github, self.name, self.owner, self.private = github, name, name.partition("/")[0], private
        self.url, self.remote = f"https://{host}/{name}", f"git@{host}:{name}.git"
        self.issues, self.pulls, self.checks = {}, {}, {}
        github.repos[name] = self

    def issue_url(self, number):
        return f"{self.url}/issues/{number}"

    def pull_url(self, number):
        return f"{self.url}/pull/{number}"

    def issue(self, title, body="", by=STRANGER):
        number = self._next_number()
        issue = self.issues[number] = self.github.node("Issue", number=number, title=title, body=body)
        issue |= {"url": self.issue_url(number), "author": actor(by), "state": "OPEN"}
        issue |= {"repository": {"nameWithOwner": self.name}, "updatedAt": self.github.now()}
        issue |= {name: [] for name in ("labels", "comments", "timelineItems", "userContentEdits")}
        return number

    def edit(self, number, by, title=None, body=None):
        issue = self.issues[number]
        issue |= {"title": title or issue["title"], "body": body or issue["body"]}
        if title:
            self._event(number, "RenamedTitleEvent", by)
        else:
            issue["userContentEdits"].append({"editor": actor(by), "editedAt": self.github.now()})

    def label(self, number, name, by=WRITER):
        self.issues[number]["labels"].append({"name": name})
        self._event(number, "LabeledEvent", by, label={"name": name})

    def unlabel(self, number, name, by=WRITER):
        self.issues[number]["labels"].remove({"name": name})
        self._event(number, "UnlabeledEvent", by, label={"name": name})

    def close(self, number, is_pull=False):
        self._item(number)["state"] = "CLOSED"

    def comment(self, number, body, by=WRITER, is_pull=False):
        said = self.github.node("IssueComment", author=actor(by), body=body, createdAt=self.github.now())
        said["url"] = f"{self._item(number)['url']}#{said['id']}"
        self._item(number)["comments"].append(said)
        return said

    def comments(self, number, is_pull=False):
        return [(said["author"]["login"], said["body"]) for said in self._item(number)["comments"]]

    def pull(self, branch, title="Change", by=WRITER, **fields):
        number, head, base = self._next_number(), self.tips[branch], self.tips["main"]
        fields |= {"title": title, "url": self.pull_url(number), "headRefOid": head, "baseRefOid": base}
        fields |= {"headRefName": branch, "baseRefName": "main", "isCrossRepository": False}
        pull = self.pulls[number] = self.github.add(self.name, number, by, **fields)
        pull["statusCheckRollup"] = lambda: self._rollup(pull["headRefOid"])
        return number

    def push(self, number, files, by=WRITER):
        pull = self.pulls[number]
        pull["headRefOid"] = self.commit(pull["headRefName"], files)
        pull.history.append(pull["headRefOid"])
        return pull["headRefOid"]

    def head(self, number):
        return self.pulls[number]["headRefOid"]

    def status(self, commit, state, name="ci", output="", url=""):
        status = {"context": name, "state": state.upper(), "description": output, "targetUrl": url or None}
        self.checks.setdefault(commit, {})[name] = {"__typename": "StatusContext", **status}

    def request(self, number, login):
        self.pulls[number].request(login)

    def review(self, number, event="COMMENT", body="", by=WRITER, comments=()):
        pull = self.pulls[number]
        opened = [pull.thread(by, text, path, line)["comments"][0] for path, line, text in comments]
        pull.review(by, REVIEW_STATES[event], body, comments=opened)

    def merge(self, number, how="merge", by=WRITER):
        merged = self.commit("main", self.files[self.head(number)])
        self.pulls[number] |= {"state": "MERGED", "isDraft": False, "mergeCommit": {"oid": merged}}
        return merged

    def fields(self):
        """As the schema's Repository."""

        def issues(states, labels, **_):
            listed = (issue for issue in self.issues.values() if issue["state"] in states)
            return [issue for issue in listed if any(label["name"] in labels for label in issue["labels"])]

        def pulls(headRefName=None, states=None, **_):
            listed = (pull for pull in self.pulls.values() if pull["headRefName"] == headRefName)
            return [pull for pull in listed if not states or pull["state"] in states]

        return {
            "id": self.name,
            "name": self.name.partition("/")[2],
            "owner": {"__typename": "Organization", "login": self.owner},
            "isPrivate": self.private,
            "viewerPermission": "WRITE",
            "defaultBranchRef": {"name": "main"},
            **{f"{how}Allowed": True for how in ("mergeCommit", "rebaseMerge", "squashMerge")},
            **{f"has{part}Enabled": True for part in ("Issues", "Wiki")},
            "issue": lambda number: _numbered(self.issues, number),
            "pullRequest": lambda number: _numbered(self.pulls, number),
            "issues": issues,
            "pullRequests": pulls,
            "object": lambda oid: {"__typename": "Commit", "statusCheckRollup": self._rollup(oid)},
        }

    def rest(self, method, path, body):
        """Its answer to a path below its own, if it has one."""
        if found := re.fullmatch(r"collaborators/(\w+)/permission", path):
            return (200, {"permission": PERMISSIONS[found[1]]}) if found[1] in PERMISSIONS else None
        if method == "POST" and (found := re.fullmatch(r"issues/(\d+)/comments", path)):
            return 201, {"html_url": self.comment(int(found[1]), body["body"], ME)["url"]}
        if (found := re.fullmatch(r"compare/(\w+)\.\.\.(\w+)", path)) and found[1] in self.files:
            patches = self.patches(*found.groups()).items()
            files = [{"filename": name, "status": "added", "patch": hunk} for name, hunk in patches]
            return 200, {
                "status": "ahead" if found[1] in self.history(found[2]) else "diverged",
                "files": files,
            }
        return None

    def _rollup(self, commit):
        if not (checks := list(self.checks.get(commit, {}).values())):
            return None
        states = {check["state"] for check in checks}
        return {"state": min(states, key=["FAILURE", "PENDING", "SUCCESS"].index), "contexts": checks}

    def _next_number(self):
        return len(self.issues) + len(self.pulls) + 1

    def _item(self, number):
        return (self.issues | self.pulls)[number]

    def _event(self, number, kind, by, **fields):
        event = self.github.node(kind, actor=actor(by), createdAt=self.github.now(), **fields)
        self.issues[number]["timelineItems"].append(event)


def _numbered(items, number):
    if number not in items:
        raise Refusal("NOT_FOUND", f"Could not resolve to a node with the number of {number}.")
    return items[number]
