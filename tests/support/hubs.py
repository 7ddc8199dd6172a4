"""A hub, driven the way that users and agent clients drive it."""

import json
import os
import shutil

from hub_checks.base import config_parser

from .shell import COPIER, git, new_repo, run, wait_for, write

ANSWERS = {"persona": "devops-sre", "client": "Acme Corp", "owner": "Robin Example"}
APP, CI = "projects/app", "ops/ci-cd"


def copier_copy(template, destination, code=0, cwd=None, **answers):
    pairs = [
        f"--data={key}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in {**ANSWERS, **answers}.items()
    ]
    return run(*COPIER, "copy", "--defaults", "-r", "HEAD", *pairs, template, destination, code=code, cwd=cwd)


def copy_file(source, destination):
    """Bytecode and packs are only ever replaced, so a link does for them."""
    (os.link if str(source).endswith((".pyc", ".pack")) else shutil.copy2)(source, destination)


class Hub:
    def __init__(self, root):
        self.root = root

    def __truediv__(self, name):
        return self.root / name

    def run(self, *args, **options):
        return run(self / "bin/hub", *args, **{"cwd": self.root, **options})

    def git(self, *args, **options):
        return git(self.root, *args, **options)

    def borrow_venv(self, other):
        """Spares a test the install."""
        (self / ".local").mkdir(exist_ok=True)
        (self / ".local/venv").symlink_to((other / ".local/venv").resolve())
        return self

    def borrow_runtime(self, other):
        """Completes a copy of the light template."""
        runtime = ".hub/hub_checks"
        shutil.copytree(other / runtime, self / runtime, copy_function=copy_file, dirs_exist_ok=True)
        return self.borrow_venv(other)

    def copy_to(self, root):
        ignore = shutil.ignore_patterns(".local")
        shutil.copytree(self.root, root, symlinks=True, ignore=ignore, copy_function=copy_file)
        return Hub(root).borrow_venv(self)

    def configure(self, **changes):
        config_parser.edit(
            str(self / "hub.yml"), {key.replace("__", "."): value for key, value in changes.items()}
        )

    def context(self, *args, **options):
        return self.run("context", *args, **options).stdout

    def doctor(self, *args, **options):
        """Each check by its name."""
        result = self.run("doctor", "--json", *(args or ["--offline"]), code=None, **options)
        rows = json.loads(result.stdout)
        assert result.returncode == any(row["status"] == "failed" for row in rows), result.stderr
        return {row["check"].removeprefix("test_"): row for row in rows}

    def journal(self):
        return "".join(path.read_text() for path in sorted((self / "journal").glob("*.md")))

    def set_state(self, folder, **sections):
        titles = {"waiting": "Waiting on", "next": "Next session starts with"}
        parts = [
            f"## {titles.get(name, name.title())}\n" + "".join(f"- {item}\n" for item in items)
            for name, items in sections.items()
        ]
        return write(self / folder / "STATE.md", "\n".join([f"# {folder}\n", *parts]))

    def set_repos(self, folder, *rows):
        table = "".join(f"| {repo} | {checkout} |\n" for repo, checkout in rows)
        write(self / folder / "ACCESS.md", f"## Code\n\n| Repo | Checkout |\n|---|---|\n{table}")

    def add_repo(self, folder, path, name="acme/infra"):
        self.set_repos(folder, (name, path))
        return new_repo(path, f"git@github.com:{name}.git")

    def sync(self, status="synced", code=0, mode="--yes", **options):
        """Returns the details as one text."""
        result = json.loads(self.run("sync", mode, "--json", code=code, **options).stdout)
        assert status in (None, result["status"]), result
        return "\n".join(result["details"])

    def clone(self, root):
        """Another clone of the same remote, set up."""
        git(root.parent, "clone", self.git("config", "remote.origin.url"), root)
        other = Hub(root).borrow_venv(self)
        for compiled in (self / ".hub").rglob("__pycache__"):
            if (copy := root / compiled.relative_to(self.root)).parent.is_dir():
                shutil.copytree(compiled, copy, copy_function=copy_file)
        other.run("setup")
        return other

    def session(self, folder=None, name="one", pid=None):
        return Session(self, folder, name, pid or os.getpid())

    def wait_for_write_up(self):
        wait_for(lambda: not list((self / ".git/hub/sessions").glob("*.ended")))


class Session:
    """Sends hook payloads of the shape that Claude Code sends."""

    def __init__(self, hub, folder, name, pid):
        self.hub, self.folder, self.name = hub, folder, name
        self.env = {"CLAUDE_PROJECT_DIR": hub.root, "CLAUDE_CODE_SESSION_ID": name, "CLAUDE_PID": pid}

    def hook(self, event, *args, env=None, **fields):
        payload = {"session_id": self.name, "cwd": str(self.hub.root), "hook_event_name": event, **fields}
        words = ["hook", "claude", event, *filter(None, [self.folder]), *args]
        result = self.hub.run(*words, stdin=json.dumps(payload), env={**self.env, **(env or {})})
        assert not result.stderr
        assert not (self.hub / ".local/logs/hooks.log").exists(), (
            self.hub / ".local/logs/hooks.log"
        ).read_text()
        is_json = result.stdout.startswith("{")
        output = json.loads(result.stdout).get("hookSpecificOutput", {}) if is_json else {}
        return output.get("additionalContext", result.stdout)

    def start(self, source="startup", **options):
        return self.hook("SessionStart", source=source, **options)

    def prompt(self, text="go"):
        return self.hook("UserPromptSubmit", prompt=text)

    def edit(self, path, event="PreToolUse", tool="Edit"):
        """What the hook answers: whether it denies, and the text."""
        text = self.hook(event, tool_name=tool, tool_input={"file_path": str(path)})
        is_denied = '"permissionDecision": "deny"' in text
        return is_denied, json.loads(text)["hookSpecificOutput"][
            "permissionDecisionReason"
        ] if is_denied else text

    def after_tool(self, **fields):
        return self.hook("PostToolUse", **{"tool_name": "Bash", "tool_input": {"command": "ls"}, **fields})

    @property
    def address(self):
        return json.loads((self.hub / f".git/hub/sessions/{self.name}.live").read_text())["address"]

    def data(self, command, *args, **options):
        return json.loads(self.run(command, *args, "--json", **options).stdout)

    def stop(self, active=False):
        return json.loads(self.hook("Stop", stop_hook_active=active) or "{}")

    def end(self):
        self.hook("SessionEnd", reason="other")
        self.hub.wait_for_write_up()

    def run(self, *args, **options):
        """A command in the session's shell."""
        return self.hub.run(
            *args, env={**self.env, "AGENT_HUB": self.hub.root, "AGENT_FOLDER": self.folder}, **options
        )
