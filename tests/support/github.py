"""A stand-in for GitHub that the real gh talks to, over a Unix socket and so never over a network.

Queries are validated against GitHub's published schema and executed on plain dicts. A test module gets the
`github` fixture with `pytest_plugins = ["support.github"]`.
"""

import functools
import itertools
import json
import re
import shutil
import socketserver
import tempfile
import threading
import time
from hashlib import sha1
from http.server import BaseHTTPRequestHandler

import graphql
import pytest

from hub_checks.base.files import Lock
from hub_checks.base.hub import Hub

from . import hubs
from .json_server import LOST, SILENT
from .shell import PROJECT, run, write

SCHEMA_VERSION = "16.0.0"
GH = shutil.which("gh")
ME = "robin"
PATCH = "@@ -1,3 +1,4 @@\n import os\n-old = 1\n+new = 1\n+more = 2\n print(os)"
SAML = "Resource protected by organization SAML enforcement."


@functools.cache
def schema():
    if not shutil.which("npm"):
        pytest.skip("Node is not installed, so GitHub's schema cannot be fetched")
    prefix = PROJECT / ".cache" / f"graphql-schema-{SCHEMA_VERSION}"
    with Lock(f"{prefix}.lock"):
        if not (prefix / "done").exists():
            package = f"@octokit/graphql-schema@{SCHEMA_VERSION}"
            run("npm", "install", "--prefix", prefix, "--ignore-scripts", package)
            write(prefix / "done", "")
    published = json.loads((prefix / "node_modules/@octokit/graphql-schema/schema.json").read_text())
    # The schema itself breaks a newer rule on deprecation. Queries are still validated.
    return graphql.build_client_schema(published.get("data", published), assume_valid=True)


@functools.cache
def validated(query):
    document = graphql.parse(query)
    return document, graphql.validate(schema(), document)


def sha(name):
    return sha1(str(name).encode()).hexdigest()


def actor(login):
    if login is None:
        return None
    if "/" in login:
        return {"__typename": "Team", "combinedSlug": login}
    return {"__typename": "Bot" if login.endswith("[bot]") else "User", "login": login.removesuffix("[bot]")}


class Refusal(Exception):
    def __init__(self, kind, message):
        super().__init__(message)
        self.kind = kind


class Pull(dict):
    """Its keys are the schema's fields."""

    def push(self):
        self.history.append(sha(self["headRefOid"]))
        self["headRefOid"] = self.history[-1]
        return self["headRefOid"]

    def request(self, *logins):
        self["reviewRequests"] += [{"requestedReviewer": actor(login)} for login in logins]

    def comment(self, login, body):
        self["comments"].append(self._written("IssueComment", login, body))
        return self["comments"][-1]

    def review(self, login, state="COMMENTED", body="", head=None, comments=()):
        review = self._written("PullRequestReview", login, body)
        review |= {"state": state, "commit": {"oid": head or self["headRefOid"]}, "comments": list(comments)}
        review["submittedAt"] = None if state == "PENDING" else review["createdAt"]
        self["reviews"].append(review)
        if state != "PENDING":
            asked = self["reviewRequests"]
            self["reviewRequests"] = [each for each in asked if each["requestedReviewer"] != actor(login)]
        return review

    def thread(self, login, body, path="app.py", line=2):
        thread = self.github.node("PullRequestReviewThread", path=path, line=line, comments=[])
        thread |= {"isResolved": False, "isOutdated": False}
        self["reviewThreads"].append(thread)
        thread["comments"].append(self._written("PullRequestReviewComment", login, body, state="SUBMITTED"))
        return thread

    def reply(self, thread, login, body, state="SUBMITTED"):
        """As on GitHub, it comes in an empty review of its own."""
        reply = self._written(
            "PullRequestReviewComment", login, body, state=state, replyTo=thread["comments"][0]
        )
        thread["comments"].append(reply)
        self.review(login, "PENDING" if state == "PENDING" else "COMMENTED", comments=[reply])

    def _written(self, kind, login, body, **fields):
        now = self.github.now()
        node = self.github.node(
            kind, author=actor(login), body=body, createdAt=now, publishedAt=now, **fields
        )
        node["url"] = f"{self['url']}#{node['id']}"
        return node


class GitHub:
    """`faults` maps a place in `requests` to (status, headers, body), or to LOST: done, with no reply."""

    def __init__(self):
        self.login, self.teams, self.owners = ME, ["acme/core"], {ME, "acme"}
        self.pulls, self.nodes, self.requests, self.faults = [], {}, [], {}
        self.remaining, self.unindexed, self.withheld = 5000, [], 0
        self.post_fault = self.before_request = None
        # Whole repos, from `github_repos`, and a fault for any request, as in `json_server`.
        self.repos, self.trouble, self.ending = {}, lambda *_: None, threading.Event()
        # Organizations whose single sign-on refuses the token, and the server that each request named.
        self.refusing, self.hosts, self.tokens = set(), [], set()
        self.seconds = itertools.count(int(time.time()) - 86_400)

    def now(self):
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(next(self.seconds)))

    def node(self, kind, shape=dict, **fields):
        node = shape(__typename=kind, id=f"N_{len(self.nodes)}", **fields)
        self.nodes[node["id"]] = node
        return node

    def add(self, repo="acme/api", number=None, author="sam", requested=(), **fields):
        number = number or len(self.pulls) + 1
        pull = self.node("PullRequest", Pull, number=number, author=actor(author), title=f"Change {number}")
        pull |= {
            "url": f"https://github.com/{repo}/pull/{number}",
            "repository": {"nameWithOwner": repo, "isArchived": False},
            "state": "OPEN",
            "isDraft": False,
            "body": "",
            "mergeable": "MERGEABLE",
            "updatedAt": self.now(),
            "headRefOid": sha(pull["id"]),
            "baseRefOid": sha("base"),
            **{name: [] for name in ("reviews", "comments", "reviewThreads", "reviewRequests")},
            **fields,
        }
        pull.github, pull.repo = self, repo.lower()
        pull.history = [pull["baseRefOid"], pull["headRefOid"]]
        pull.files = [{"filename": "app.py", "status": "modified", "patch": PATCH}]
        pull.request(*requested)
        self.owners.add(pull.repo.partition("/")[0])
        self.pulls.append(pull)
        return pull

    def fail_next(self, status, body, headers=None, skip=0):
        self.faults[len(self.requests) + skip] = (status, headers or {}, body)

    def answer(self, method, path, body):
        fault = self.faults.get(len(self.requests))
        self.requests.append((method, path, body))
        if self.before_request:
            self.before_request(method, path, body)
        is_graphql = path in ("/graphql", "/api/graphql")
        is_post = method == "POST" and path.endswith("/reviews")
        is_query = is_graphql and not body["query"].lstrip().startswith("mutation")
        fault = fault or (is_post and self.post_fault) or self.trouble("GET" if is_query else method, path)
        if fault == SILENT:
            self.ending.wait(60)
            return LOST
        path = path.removeprefix("/api/v3")
        if fault and fault != LOST:
            return fault
        status, content = self._graphql(body) if is_graphql else self._rest(method, path, body)
        return LOST if fault else (status, {}, content)

    def _graphql(self, body):
        document, invalid = validated(body["query"])
        if invalid:
            return 200, {"errors": [each.formatted for each in invalid]}
        result = graphql.execute_sync(
            schema(), document, variable_values=body.get("variables"), field_resolver=self._resolve
        )
        errors = [
            {**each.formatted, "type": getattr(each.original_error, "kind", None)}
            for each in result.errors or []
        ]
        return 200, {"data": result.data, **({"errors": errors} if errors else {})}

    def _resolve(self, source, info, **args):
        name = info.field_name
        value = getattr(self, f"_{name}")(**args) if source is None else source.get(name)
        value = value(**args) if callable(value) else value
        if not graphql.get_named_type(info.return_type).name.endswith("Connection"):
            return value
        if not 1 <= args.get("first", 0) <= 100:
            raise Refusal("MISSING_PAGINATION_BOUNDARIES", f"`first` on `{name}` must be from 1 to 100")
        given = value[: min(1000, len(value) - self.withheld)] if name == "search" else value
        start = int(args.get("after", 0))
        end = start + args["first"]
        page = {"hasNextPage": end < len(given), "endCursor": str(end)}
        counts = dict.fromkeys(("issueCount", "totalCount"), len(value))
        return {"nodes": list(map(self._shown, given[start:end])), "pageInfo": page, **counts}

    def _shown(self, node):
        """An exception in a list becomes null there, and an error with that path."""
        is_refused = isinstance(node, Pull) and node.repo.partition("/")[0] in self.refusing
        return Refusal("FORBIDDEN", SAML) if is_refused else node

    def _viewer(self):
        mine = [each for each in self.pulls if each["author"] == actor(self.login)]
        return {
            "login": self.login,
            "pullRequests": lambda states, **_: [each for each in mine if each["state"] in states],
        }

    def _rateLimit(self, **_):
        return {"remaining": self.remaining, "resetAt": self.now()}

    def _repositoryOwner(self, login):
        return {"__typename": "Organization", "id": login} if login.lower() in self.owners else None

    def _repository(self, owner, name, **_):
        if repo := self.repos.get(f"{owner}/{name}".lower()):
            return repo.fields()
        pulls = {each["number"]: each for each in self.pulls if each.repo == f"{owner}/{name}".lower()}
        if not pulls:
            raise Refusal("NOT_FOUND", f"Could not resolve to a Repository with the name '{owner}/{name}'.")

        def pull_request(number):
            if number not in pulls:
                raise Refusal("NOT_FOUND", f"Could not resolve to a PullRequest with the number of {number}.")
            return self._shown(pulls[number])

        return {"pullRequest": pull_request}

    def _node(self, id):
        return self._shown(self.nodes[id])

    def _nodes(self, ids):
        assert len(ids) <= 100
        return list(map(self._node, ids))

    def _search(self, query, **_):
        terms = [term.split(":") for term in query.split()]
        indexed = (
            each for each in self.pulls if each["id"] not in self.unindexed and self._shown(each) is each
        )
        return [each for each in indexed if all(self._matches(each, *term) for term in terms)]

    def _matches(self, pull, qualifier, value):
        match qualifier:
            case "is":
                return value == "pr" or pull["state"] == value.upper()
            case "archived":
                return pull["repository"]["isArchived"] == (value == "true")
            case "user":
                return pull.repo.startswith(f"{value}/")
            case "author":
                return pull["author"] == actor(value)
            case "reviewed-by":
                return any(each["author"] == actor(value) for each in pull["reviews"])
            case "review-requested":
                wanted = list(map(actor, [value, *self.teams]))
                return any(each["requestedReviewer"] in wanted for each in pull["reviewRequests"])
        assert qualifier == "sort"
        return True

    def _createPullRequest(self, input):
        repo, fields = self.repos[input["repositoryId"]], {"body": input["body"], "isDraft": input["draft"]}
        return {"pullRequest": repo.pulls[repo.pull(input["headRefName"], input["title"], ME, **fields)]}

    def _resolveReviewThread(self, input):
        self.nodes[input["threadId"]]["isResolved"] = True
        return {"thread": self.nodes[input["threadId"]]}

    def _rest(self, method, path, body):
        if path == "/user":
            return 200, {"login": self.login}
        if path.removeprefix("/orgs/") in self.refusing:
            return 403, {"message": SAML}
        for name, repo in self.repos.items():
            if answer := repo.rest(method, path.removeprefix(f"/repos/{name}/"), body):
                return answer
        for pull in self.pulls:
            if method == "POST" and path == f"/repos/{pull.repo}/pulls/{pull['number']}/reviews":
                return self._post_review(pull, body)
            match = re.fullmatch(rf"/repos/{pull.repo}/compare/(\w+)\.\.\.(\w+)", path)
            if match and {match[1], match[2]} <= set(pull.history):
                return 200, {"status": "ahead", "files": pull.files}
        return 404, {"message": "Not Found"}

    def _post_review(self, pull, body):
        if not body.get("body") or body["commit_id"] not in pull.history:
            return 422, {"message": "Unprocessable Entity", "errors": ["The review is invalid"]}
        state = {"COMMENT": "COMMENTED", "APPROVE": "APPROVED"}.get(body.get("event"), "PENDING")
        threads = [
            pull.thread(self.login, each["body"], each["path"], each["line"]) for each in body["comments"]
        ]
        opened = [each["comments"][0] for each in threads]
        review = pull.review(self.login, state, body["body"], body["commit_id"], opened)
        return 200, {"node_id": review["id"], "html_url": review["url"], "state": state}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))) or self._chunks()
        self.server.github.hosts.append(self.headers["Host"])
        self.server.github.tokens.add(self.headers["Authorization"])
        answer = (401, {}, {"message": "Requires authentication"})
        if self.headers["Authorization"]:
            answer = self.server.github.answer(self.command, self.path, json.loads(sent or "null"))
        if answer == LOST:
            return
        status, headers, body = answer
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def _chunks(self):
        data = b""
        while self.headers.get("Transfer-Encoding") and (size := int(self.rfile.readline(), 16)):
            data += self.rfile.read(size + 2)[:-2]
        if self.headers.get("Transfer-Encoding"):
            self.rfile.readline()
        return data

    def log_message(self, *_):
        pass


@pytest.fixture
def github(home, on_path):
    """gh, signed in as robin. Its settings in the test's home send every request to the socket."""
    if not GH:
        pytest.skip("gh is not installed")
    schema()
    on_path.mkdir(exist_ok=True)
    (on_path / "gh").symlink_to(GH)
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as directory,
        socketserver.ThreadingUnixStreamServer(f"{directory}/socket", Handler) as server,
    ):
        write(home / ".config/gh/config.yml", f'version: "1"\nhttp_unix_socket: {directory}/socket\n')
        write(home / ".config/gh/hosts.yml", f"github.com:\n  user: {ME}\n  oauth_token: none\n")
        server.github = GitHub()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.github
        server.github.ending.set()
        server.shutdown()


@pytest.fixture
def github_hub(github, first_hub, tmp_path):
    """Makes a hub that is only its settings, for calls in this process."""

    root = tmp_path / "reviews"
    write(root / ".hub/requirements.txt", (first_hub / ".hub/requirements.txt").read_bytes())
    hubs.Hub(root).borrow_venv(first_hub)

    def make(**sections):
        settings = {"identity": {"gh_account": ME}, "github": {"owners": ["acme"]}, **sections}
        write(root / "hub.yml", json.dumps({"format": 1, "id": "a" * 16, "name": "acme", **settings}))
        return Hub(str(root))

    return make
