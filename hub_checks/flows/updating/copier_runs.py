"""Running Copier in a scratch folder, where none of the user's settings for git or Copier apply.

Only the clone of the template is made with those settings, since it may need a login or a proxy.
"""

import contextlib
import json
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hub_checks.base import files, git, objects, processes, template_source, venv
from hub_checks.base.errors import HubError
from hub_checks.base.hub import ANSWERS, Hub
from hub_checks.base.objects import Entry

from . import runtime_files

SECONDS = 900


class CopierFailed(HubError):
    def __init__(self, errors: str) -> None:
        super().__init__(errors.strip().rpartition("\n")[2].strip())
        self.errors = errors


@dataclass
class Template:
    """A clone of the template at `source`."""

    source: str
    clone: str
    scratch: Path

    def git(self, repo: str | Path, *args: str) -> str:
        return git.run(str(repo), *args, env=self._environment() | git.identity(), timeout=SECONDS)

    def copy(self, hub: Hub, version: str, answers: str, destination: Path) -> None:
        """Render a new hub with the Copier in `hub`'s venv."""
        data = self.scratch / "answers.yml"
        data.write_text(answers, encoding="utf-8", errors="replace")
        options = (f"--vcs-ref={version}", f"--data-file={data}")
        is_spared = self._can_spare(version)
        self._copier(hub, "copy", *options, self.clone, str(destination), with_links=not is_spared)
        if is_spared:
            runtime_files.write(self.clone, self._commit(version), destination)

    def update(self, hub: Hub, version: str, data: list[str], copy: Path) -> None:
        """Update a `render` that nobody has edited, which leaves Copier nothing to merge."""
        rendered = template_source.answer(files.read_text(str(copy / ANSWERS)), "_commit")
        if is_spared := self._can_spare(rendered) and self._can_spare(version):
            runtime_files.take_out(copy)
        self.git(copy, "add", "--all")
        self.git(copy, "commit", "--quiet", "--message", "As the template made it")
        options = (f"--vcs-ref={version}", *(f"--data={pair}" for pair in data))
        self._copier(hub, "update", *options, str(copy), with_links=not is_spared)
        if is_spared:
            runtime_files.write(self.clone, self._commit(version), copy)

    def render(self, hub: Hub, version: str, answers: str) -> Path:
        """A scratch repo that holds what the template makes of these answers."""
        copy = Path(tempfile.mkdtemp(dir=self.scratch))
        self.copy(hub, version, answers, copy)
        self.git(copy, "init", "--quiet")
        return copy

    def store(self, hub: Hub, copy: Path) -> dict[str, Entry]:
        """Write a render's files into the hub's repo as objects, and return the entry of each."""
        listing = self.git(copy, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
        names = [name for name in listing if (copy / name).is_file()]
        command = ("hash-object", "-w", "--no-filters", "--stdin-paths")
        oids = git.run(hub.root, *command, stdin=os.fsencode("".join(f"{copy / name}\n" for name in names)))
        return {
            name: (objects.EXECUTABLE if (copy / name).stat().st_mode & 0o100 else objects.PLAIN, oid)
            for name, oid in zip(names, oids.split(), strict=True)
        }

    def record_source(self, copy: Path) -> None:
        """Name the template in the answers, where Copier has named its clone."""
        clone, source = (json.dumps(path, ensure_ascii=False).encode() for path in (self.clone, self.source))
        (copy / ANSWERS).write_bytes((copy / ANSWERS).read_bytes().replace(clone, source))

    def _commit(self, version: str) -> str:
        """Empty if the template lacks it, which is for Copier to report."""
        return template_source.resolve(self.clone, version) or ""

    def _can_spare(self, version: str) -> bool:
        commit = self._commit(version)
        return bool(commit) and runtime_files.can_be_spared(self.clone, commit)

    def _copier(self, hub: Hub, command: str, *options: str, with_links: bool) -> None:
        argv = [venv.interpreter(hub), "-I", "-m", "copier", command, "--defaults", "--quiet", *options]
        env = git.clean_environment() | self._environment()
        if not with_links:
            env["GIT_CONFIG_PARAMETERS"] = "'core.symlinks=false'"
        result = processes.run(argv, cwd=str(self.scratch), env=env, timeout=SECONDS)
        if result.returncode:
            raise CopierFailed(result.stderr.decode(errors="replace"))

    def _environment(self) -> dict[str, str]:
        return {
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_PARAMETERS": "",
            # Newer gits would go on tidying a repo in the background while it is being deleted.
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": "maintenance.auto",
            "GIT_CONFIG_VALUE_0": "false",
            "GIT_ATTR_NOSYSTEM": "1",
            "GIT_DEFAULT_HASH": "sha1",
            "GIT_TEMPLATE_DIR": "",
            # Git finds the user's ignore and attributes files here, with or without a config.
            "XDG_CONFIG_HOME": str(self.scratch),
            "COPIER_SETTINGS_PATH": str(self.scratch / "settings.yml"),
        }


@contextlib.contextmanager
def open_template(source: str) -> Iterator[Template]:
    with template_source.cloned(source) as clone, tempfile.TemporaryDirectory(prefix="hub-") as scratch:
        Path(scratch, "settings.yml").write_text("{}")
        yield Template(source, clone, Path(scratch).resolve())


def renders(hub: Hub, before: str, answers: dict[str, str]) -> list[dict[str, Entry]]:
    """The files that the template made before the update, and those that it makes now."""
    source, _ = template_source.recorded(answers)
    earlier = git.run(hub.root, "cat-file", "blob", f"{before}:{ANSWERS}")
    with open_template(source) as template:
        return [
            template.store(hub, template.render(hub, template_source.answer(text, "_commit"), text))
            for text in (earlier, files.read_text(hub.path(ANSWERS)))
        ]
