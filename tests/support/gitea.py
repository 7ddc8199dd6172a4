"""A real Gitea from conda-forge, on loopback with SQLite.

A test module gets the `gitea` fixture with `pytest_plugins = ["support.gitea"]`. One server serves all the
tests of a process, so each test makes a repo of its own with `gitea.repo()`. Without pytest, use `serving`.
"""

import base64
import contextlib
import itertools
import json
import os
import re
import socket
import subprocess
import urllib.error
import urllib.request
from pathlib import Path
from urllib.parse import quote

import pytest

from . import conda
from .shell import run, wait_for, write

VERSION = "1.25.5"
# The hub's account, a colleague with write access, someone with none, and the repos' owner.
ME, WRITER, STRANGER, ADMIN = "robin", "sam", "eve", "boss"
PASSWORD = "open-" + "sesame-1"
SETTINGS = """
RUN_USER = {user}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$2$16
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Refused(Exception):
    pass


class Gitea:
    def __init__(self, directory):
        self.directory, self.program = Path(directory), conda.install("gitea", VERSION)
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        self.url, self.tokens, self.process = f"http://127.0.0.1:{port}", {}, None
        self._numbers = itertools.count(1)
        user = run("id", "-un").stdout.strip()
        write(self.directory / "custom/conf/app.ini", SETTINGS.format(user=user, port=port))
        self._environment = {"PATH": os.environ["PATH"], "HOME": str(directory), "USER": user}

    def start(self):
        """Also after `stop`, on the same port and with the same data."""
        with open(self.directory / "log", "ab") as log:
            self.process = subprocess.Popen(self._argv("web"), env=self._environment, stdout=log, stderr=log)
        wait_for(self._answers, seconds=180)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def api(self, method, path, body=None, by=ADMIN):
        """Ask /api/v1/PATH as a user."""
        login = base64.b64encode(f"{by}:{PASSWORD}".encode()).decode()
        headers = {"Content-Type": "application/json", "Authorization": f"Basic {login}"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.url}/api/v1/{path}", data, headers, method=method)
        try:
            with DIRECT.open(request, timeout=120) as response:
                return json.loads(response.read() or "null")
        except urllib.error.HTTPError as error:
            raise Refused(f"{method} {path}: {error.code} {error.read().decode()}") from None

    def user(self, login):
        """Make a user, once, and return their token."""
        if login not in self.tokens:
            if login == ADMIN:
                who = [f"--username={login}", f"--password={PASSWORD}", f"--email={login}@example.com"]
                words = self._argv("admin", "user", "create", "--admin", *who)
                subprocess.run(words, env=self._environment, check=True, capture_output=True, timeout=120)
            else:
                who = {"username": login, "password": PASSWORD, "email": f"{login}@example.com"}
                self.api("POST", "admin/users", who | {"must_change_password": False})
            scopes = ["write:repository", "write:issue", "read:user", "read:organization"]
            made = self.api("POST", f"users/{login}/tokens", {"name": "hub", "scopes": scopes}, by=login)
            self.tokens[login] = made["sha1"]
        return self.tokens[login]

    def sign_in(self, home, login=ME, url=None, **more):
        """Leave in a home what `tea login add` would. It also lets git there push as that user."""
        url, token = url or self.url, self.user(login)
        entry = {"name": "test", "url": url, "token": token, "user": login, **more}
        write(Path(home) / ".config/tea/config.yml", json.dumps({"logins": [entry]}))
        header = f"Authorization: token {token}"
        run("git", "config", "--file", Path(home) / ".gitconfig", f"http.{url}/.extraHeader", header)

    def repo(self, name="api", private=False, owner=None):
        """A repo with a README on main, in a new organization unless `owner` names one."""
        if not owner:
            owner = f"acme{next(self._numbers)}"
            self.api("POST", "orgs", {"username": owner})
        settings = {"name": name, "private": private, "auto_init": True, "default_branch": "main"}
        self.api("POST", f"orgs/{owner}/repos", settings)
        repo = Repo(self, f"{owner}/{name}")
        for login, permission in {ME: "write", WRITER: "write", STRANGER: "read"}.items():
            repo.allow(login, permission)
        return repo

    def _argv(self, *words):
        return [self.program, "--work-path", str(self.directory), *words]

    def _answers(self):
        assert self.process.poll() is None, (self.directory / "log").read_text()
        with contextlib.suppress(OSError), DIRECT.open(f"{self.url}/api/v1/version", timeout=5):
            return True


class Repo:
    """What people do in one repo. Issues and pull requests are given by their numbers."""

    def __init__(self, gitea, name):
        self.gitea, self.name, self.owner = gitea, name, name.partition("/")[0]
        self.url, self.remote, self._labels = f"{gitea.url}/{name}", f"{gitea.url}/{name}.git", {}

    def api(self, method, path, body=None, by=ADMIN):
        return self.gitea.api(method, f"repos/{self.name}/{path}".rstrip("/"), body, by)

    def allow(self, login, permission):
        self.gitea.user(login)
        self.api("PUT", f"collaborators/{login}", {"permission": permission})

    def issue_url(self, number):
        return f"{self.url}/issues/{number}"

    def pull_url(self, number):
        return f"{self.url}/pulls/{number}"

    def issue(self, title, body="", by=STRANGER):
        return self.api("POST", "issues", {"title": title, "body": body}, by)["number"]

    def edit(self, number, by, title=None, body=None):
        self.api("PATCH", f"issues/{number}", {"title": title} if title else {"body": body}, by)

    def label(self, number, name, by=WRITER):
        """Gitea lets only a writer do this, so anyone else is one for that moment."""
        if name not in self._labels:
            self._labels[name] = self.api("POST", "labels", {"name": name, "color": "#00aabb"})["id"]
        if by == STRANGER:
            self.allow(by, "write")
        self.api("POST", f"issues/{number}/labels", {"labels": [self._labels[name]]}, by)
        if by == STRANGER:
            self.allow(by, "read")

    def unlabel(self, number, name, by=WRITER):
        self.api("DELETE", f"issues/{number}/labels/{self._labels[name]}", by=by)

    def close(self, number, is_pull=False):
        self.api("PATCH", f"issues/{number}", {"state": "closed"})

    def comment(self, number, body, by=WRITER, is_pull=False):
        self.api("POST", f"issues/{number}/comments", {"body": body}, by)

    def comments(self, number, is_pull=False):
        """Each as (author, body)."""
        return [
            (said["user"]["login"], said["body"]) for said in self.api("GET", f"issues/{number}/comments")
        ]

    def commit(self, branch, files, by=WRITER):
        """Commit new files on a branch, which starts from main if it is new. Returns the commit."""
        try:
            self.tip(branch)
            where = {"branch": branch}
        except Refused:
            where = {"branch": "main", "new_branch": branch}
        changes = [
            {"operation": "create", "path": path, "content": base64.b64encode(text.encode()).decode()}
            for path, text in files.items()
        ]
        made = self.api("POST", "contents", {**where, "files": changes, "message": "Change"}, by)
        return made["commit"]["sha"]

    def tip(self, branch="main"):
        return self.api("GET", f"branches/{quote(branch)}")["commit"]["id"]

    def pull(self, branch, title="Change", by=WRITER):
        """Open a pull request from a branch that exists."""
        return self.api("POST", "pulls", {"head": branch, "base": "main", "title": title}, by)["number"]

    def push(self, number, files, by=WRITER):
        """Commit on a pull request's branch, and wait until Gitea has taken that in."""
        commit = self.commit(self.api("GET", f"pulls/{number}")["head"]["ref"], files, by)
        wait_for(lambda: self.api("GET", f"git/refs/pull/{number}/head")[0]["object"]["sha"] == commit, 60)
        return commit

    def pulls(self, state="all"):
        """As Gitea's API describes them."""
        pages = (self.api("GET", f"pulls?state={state}&limit=50&page={page}") for page in range(1, 100))
        return [pull for page in itertools.takewhile(bool, pages) for pull in page]

    def head(self, number):
        return self.api("GET", f"pulls/{number}")["head"]["sha"]

    def status(self, commit, state, name="ci", output="", url=""):
        """Report a check as pending, success or failure."""
        status = {"state": state, "context": name, "description": output, "target_url": url}
        self.api("POST", f"statuses/{commit}", status)

    def request(self, number, login):
        self.api("POST", f"pulls/{number}/requested_reviewers", {"reviewers": [login]})

    def review(self, number, event="COMMENT", body="", by=WRITER, comments=()):
        """`event` is COMMENT, APPROVED, REQUEST_CHANGES or PENDING. A comment is (path, line, body)."""
        on_lines = [{"path": path, "new_position": line, "body": text} for path, line, text in comments]
        review = {"event": event, "body": body, "comments": on_lines, "commit_id": self.head(number)}
        return self.api("POST", f"pulls/{number}/reviews", review, by)["id"]

    def merge(self, number, how="merge", by=WRITER):
        """Mark it as ready, and merge, squash or rebase it. Returns the new tip of its base."""
        pull = self.api("GET", f"pulls/{number}")
        self.api("PATCH", f"pulls/{number}", {"title": re.sub(r"^WIP: ", "", pull["title"])})
        wait_for(lambda: self._merges(number, how, by), seconds=120)
        return self.tip(pull["base"]["ref"])

    def _merges(self, number, how, by):
        try:
            self.api("POST", f"pulls/{number}/merge", {"Do": how}, by)
        except Refused as refusal:
            # It looks for conflicts in the background.
            if "try again later" in str(refusal):
                return False
            raise
        return True


@contextlib.contextmanager
def serving(directory):
    server = Gitea(directory)
    try:
        server.start()
        server.user(ADMIN)
        yield server
    finally:
        server.stop()


@pytest.fixture(scope="session")
def gitea_server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("gitea")) as server:
        yield server


@pytest.fixture
def gitea(gitea_server, home):
    """The server, with robin signed in to it in the test's home."""
    gitea_server.sign_in(home)
    return gitea_server
