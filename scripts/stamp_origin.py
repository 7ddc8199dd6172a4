"""A build hook: records where the package was built from, so that a hub made from a wheel can be updated."""

import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

STAMP = "hub_checks/origin.json"


class StampOrigin(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        # An editable install is still a checkout, and an sdist carries its stamp.
        if version == "editable" or not Path(self.root, ".git").exists():
            return
        remote = re.sub(r"(?<=^https://)[^/]*@", "", self._git("config", "remote.origin.url"))
        is_published = remote and self._git("branch", "--remotes", "--contains", "HEAD")
        stamp = Path(self.scratch.name, "origin.json")
        origin = {"source": remote if is_published else self.root, "commit": self._git("rev-parse", "HEAD")}
        stamp.write_text(json.dumps(origin))
        build_data["force_include"][str(stamp)] = STAMP

    def _git(self, *args: str) -> str:
        return subprocess.run(
            ["git", *args], cwd=self.root, capture_output=True, text=True, timeout=60
        ).stdout.strip()
