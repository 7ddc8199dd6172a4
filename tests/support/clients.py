"""The real agent clients, from npm, each with a throwaway config and a scripted model."""

import json
import os
import re
import shutil
from contextlib import contextmanager

import pytest

from hub_checks.base.files import Lock

from .model import bash, tool
from .pane import Pane
from .shell import PROJECT, run, script, write

KEY = "scripted-model-has-no-key"


class Client:
    """Each host adds `configure`, `trust(directory)`, `headless(prompt)` and the steps of a script:
    `shell`, `write_file`, `edit_file` and `mcp`. Give the steps absolute paths.

    `headless` approves shell commands, edits and the tools of a server named hub.
    """

    def __init__(self, model, home):
        self.model, self.home, self.config_dir = model, home, home / f".{self.name}"

    @classmethod
    def prefix(cls):
        return PROJECT / ".cache" / f"{cls.package.rpartition('/')[2]}-{cls.version}"

    @classmethod
    def install(cls):
        """Returns the program."""
        if not shutil.which("npm"):
            pytest.skip(f"Node is not installed, so the real {cls.name} client cannot be fetched")
        prefix = cls.prefix()
        with Lock(f"{prefix}.lock"):
            if not (prefix / "done").exists():
                run("npm", "install", "--prefix", prefix, "--ignore-scripts", f"{cls.package}@{cls.version}")
                write(prefix / "done", "")
        return cls.program(prefix / "node_modules")

    @classmethod
    def program(cls, modules):
        return modules / ".bin" / cls.name

    def run(self, directory, prompt="go", *args, **options):
        return run(self.name, *self.headless(prompt), *args, cwd=directory, **options)

    def open_ui(self, tmux, directory, *args):
        """Returns the pane once the client waits for a prompt."""
        self.trust(directory)
        return Pane.start(tmux, directory, self.name, *self.ui_args, *args).wait_until_ready(self.ui_ready)


class Claude(Client):
    name, package, version = "claude", "@anthropic-ai/claude-code", "2.1.358"
    # The scripted model cannot serve the checks of auto mode.
    ui_args, ui_ready = ("--permission-mode", "manual"), "manual mode on"

    @classmethod
    def program(cls, modules):
        return min(modules.glob("@anthropic-ai/claude-code-*/claude"))

    def configure(self):
        return {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CONFIG_DIR": self.config_dir,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def trust(self, directory):
        with _edited_json(self.config_dir / ".claude.json") as state:
            state["hasCompletedOnboarding"] = True
            state["customApiKeyResponses"] = {"approved": [KEY[-20:]], "rejected": []}
            project = state.setdefault("projects", {}).setdefault(os.path.realpath(directory), {})
            project["hasTrustDialogAccepted"] = True

    def headless(self, prompt):
        return ["-p", prompt, "--allowedTools", "Bash,Read,Edit,Write,mcp__hub", *self.ui_args]

    def shell(self, command):
        return bash(command)

    def write_file(self, path, text):
        return tool("Write", file_path=str(path), content=text)

    def edit_file(self, path, old, new):
        """Two steps, because Claude Code edits only what it has read."""
        return [
            tool("Read", file_path=str(path)),
            tool("Edit", file_path=str(path), old_string=old, new_string=new),
        ]

    def read_file(self, path):
        return tool("Read", file_path=str(path))

    def search(self, pattern, directory, glob=""):
        return tool("Grep", pattern=pattern, path=str(directory), glob=glob, output_mode="content")

    def mcp(self, server, name, /, **arguments):
        return tool(f"mcp__{server}__{name}", **arguments)


class Codex(Client):
    name, package, version = "codex", "@openai/codex", "0.177.4"
    ui_args, ui_ready = ("--no-daemon",), "GPT-5.5 default"
    CONFIG = """\
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
# A scripted model calls its first tool sooner than a tool server starts.
mcp_optional_startup_grace_ms = 30000

[analytics]
enabled = false

[feedback]
enabled = false

[features]
apps = false
plugins = false
# The shared background server would outlive the test.
daemon_auto_start = false
daemon_updates = false

[notice.model_migrations]
"gpt-5.5" = "gpt-6-sol"

# Test folders are under /tmp, which the sandbox would otherwise leave writable.
[sandbox_workspace_write]
exclude_slash_tmp = true

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
"""

    def configure(self):
        write(self.config_dir / "config.toml", self.CONFIG.format(url=self.model.url))
        return {"CODEX_HOME": self.config_dir, "SCRIPTED_KEY": KEY}

    def trust(self, directory):
        path = self.config_dir / "config.toml"
        table = f"[projects.{json.dumps(os.path.realpath(directory), ensure_ascii=False)}]"
        if table not in path.read_text():
            write(path, f'{path.read_text()}\n{table}\ntrust_level = "trusted"\n')

    def headless(self, prompt):
        """Skips the review of hooks. A server's tools need approval in its own config."""
        return ["exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust", prompt]

    def shell(self, command):
        return tool("exec_command", cmd=command)

    def write_file(self, path, text):
        return self._patch(f"*** Add File: {path}\n{_prefixed('+', text)}")

    def edit_file(self, path, old, new):
        """`old` must be whole lines."""
        return self._patch(f"*** Update File: {path}\n@@\n{_prefixed('-', old)}{_prefixed('+', new)}")

    def mcp(self, server, name, /, **arguments):
        return {"namespace": f"mcp__{server}", "name": name, "input": arguments}

    def _patch(self, body):
        return {"name": "apply_patch", "input": f"*** Begin Patch\n{body}*** End Patch\n"}


class Gemini(Client):
    name, package, version = "gemini", "@google/gemini-cli", "0.72.0"
    ui_args, ui_ready = (), "Type your message"

    def configure(self):
        with _edited_json(self.config_dir / "settings.json") as settings:
            settings["security"] = {"auth": {"selectedType": "gemini-api-key"}}
            settings["general"] = {"enableAutoUpdate": False, "enableAutoUpdateNotification": False}
            settings["privacy"] = {"usageStatisticsEnabled": False}
        return {
            "GEMINI_CLI_HOME": self.home,
            "GEMINI_API_KEY": KEY,
            "GEMINI_MODEL": "gemini-2.5-flash",
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
        }

    def trust(self, directory):
        with _edited_json(self.config_dir / "trustedFolders.json") as folders:
            folders[os.path.realpath(directory)] = "TRUST_FOLDER"

    def headless(self, prompt):
        return ["-p", prompt, "--approval-mode", "yolo"]

    def shell(self, command):
        return tool("run_shell_command", command=command)

    def write_file(self, path, text):
        return tool("write_file", file_path=str(path), content=text)

    def edit_file(self, path, old, new):
        return tool("replace", file_path=str(path), old_string=old, new_string=new, instruction="Edit")

    def read_file(self, path):
        return tool("read_file", file_path=str(path))

    def search(self, pattern, directory, glob=""):
        return tool("grep_search", pattern=pattern, dir_path=str(directory), include_pattern=glob)

    def mcp(self, server, name, /, **arguments):
        return tool(f"mcp_{server}_{name}", **arguments)


class Copilot(Client):
    name, package, version = "copilot", "@github/copilot", "1.0.102"
    ui_args, ui_ready = (), "? help"

    def configure(self):
        return {
            "COPILOT_HOME": self.config_dir,
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_MODEL": "gpt-4.1",
            # The program unpacks 235 MB, by default into each new HOME.
            "COPILOT_PKG_CACHE_HOME": self.prefix() / "unpacked",
        }

    def trust(self, directory):
        with _edited_json(self.config_dir / "config.json") as state:
            state.setdefault("trustedFolders", []).append(os.path.realpath(directory))

    def headless(self, prompt):
        return ["-p", prompt, "--allow-all-tools"]

    def shell(self, command):
        return tool("bash", command=command, description="Run")

    def write_file(self, path, text):
        return tool("create", path=str(path), file_text=text)

    def edit_file(self, path, old, new):
        return tool("edit", path=str(path), old_str=old, new_str=new)

    def read_file(self, path):
        return tool("view", path=str(path))

    def search(self, pattern, directory, glob=""):
        return tool("grep", pattern=pattern, paths=str(directory), glob=glob, output_mode="content")

    def mcp(self, server, name, /, **arguments):
        return tool(f"{server}-{name}", **arguments)


class Opencode(Client):
    name, package, version = "opencode", "opencode-ai", "1.19.5"
    ui_args, ui_ready = (), "Ask anything"
    WINDOW = 200_000

    def __init__(self, model, home):
        super().__init__(model, home)
        self.config_dir = home / ".config/opencode"

    @classmethod
    def program(cls, modules):
        return min(modules.glob("opencode-*/bin/opencode"))

    def configure(self):
        limit = {"context": self.WINDOW, "output": 8000}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": KEY},
            # It gives the second one apply_patch in place of write and edit.
            "models": {"plain": {"limit": limit}, "gpt-5": {"limit": limit}},
        }
        with _edited_json(self.config_dir / "opencode.json") as config:
            config |= {"provider": {"scripted": provider}, "enabled_providers": ["scripted"]}
            config |= {"model": "scripted/plain", "share": "disabled"}
        # Without these two, it downloads the library that plugins may import.
        (self.config_dir / "node_modules").mkdir()
        with _edited_json(self.config_dir / "package-lock.json") as lock:
            lock["packages"] = {"": {"dependencies": {"@opencode-ai/plugin": self.version}}}
        # It downloads ripgrep too, unless it has one. No test searches.
        script(self.home / ".cache/opencode/bin/rg", "exit 1")
        switches = ("MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        return {f"OPENCODE_DISABLE_{name}": "1" for name in switches}

    def trust(self, directory):
        """It asks about no folder."""

    def headless(self, prompt):
        return ["run", "--auto", prompt]

    def shell(self, command):
        return tool("bash", command=command, description="Run")

    def write_file(self, path, text):
        return tool("write", filePath=str(path), content=text)

    def edit_file(self, path, old, new):
        return tool("edit", filePath=str(path), oldString=old, newString=new)

    def read_file(self, path):
        return tool("read", filePath=str(path))

    def search(self, pattern, directory, glob=""):
        return tool("grep", pattern=pattern, path=str(directory), include=glob)

    def mcp(self, server, name, /, **arguments):
        return tool(f"{server}_{name}", **arguments)


@contextmanager
def _edited_json(path):
    # Copilot starts its file with comment lines.
    content = json.loads(re.sub(r"(?m)^//.*", "", path.read_text())) if path.exists() else {}
    yield content
    write(path, json.dumps(content, indent=2))


def _prefixed(sign, text):
    return "".join(f"{sign}{line}\n" for line in text.splitlines())
