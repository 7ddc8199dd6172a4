"""Making a hub with only Python and git. Copier runs from the new hub's own venv, so it is installed once."""

import contextlib
import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

from hub_checks.base import files, git, template_source, venv
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.flows.updating import copier_runs
from hub_checks.flows.updating.copier_runs import Template
from hub_checks.model.notes import markdown

REFUSAL = re.compile(
    r"^ValueError: (?:Validation error for question|Invalid choice for) '(\w+)':(.*)", re.M | re.S
)


class Persona(TypedDict):
    title: str
    folders: list[str]


@contextlib.contextmanager
def open_template() -> Iterator[Template]:
    """The commit that this package comes from. A hub made of uncommitted changes could not update."""
    git.require_version()
    source, commit = template_source.own()
    with copier_runs.open_template(source) as template:
        template.git(template.clone, "checkout", "--detach", commit)
        yield template


def personas(template: Template) -> dict[str, Persona]:
    """Each persona that the template offers, by its name."""
    paths = sorted(Path(template.clone, "personas").glob("*.md"))
    fields = {path.stem: markdown.split_front_matter(files.read_text(str(path)))[0] for path in paths}
    return {
        name: Persona(title=str(given.get("title", name)), folders=list(given.get("folders", [])))
        for name, given in fields.items()
    }


def render(template: Template, destination: str, answers: dict[str, object]) -> Hub:
    """Write a new hub and its venv. Nothing is left behind when that fails."""
    if answers["persona"] not in personas(template):
        raise UsageError(
            f"no persona {answers['persona']}", next_step=f"choose from {', '.join(personas(template))}"
        )
    root = Path(destination).expanduser().resolve()
    existed = root.exists()
    if existed and (not root.is_dir() or any(root.iterdir())):
        raise HubError(f"{root} already exists and is not empty", next_step="pick a new folder")
    root.mkdir(parents=True, exist_ok=True)
    hub = Hub(str(root))
    try:
        venv.ensure(hub, os.path.join(template.clone, "template", venv.REQUIREMENTS))
        _run_copier(hub, template, answers)
    except BaseException:
        for path in root.iterdir() if existed else [root]:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        raise
    return hub


def _run_copier(hub: Hub, template: Template, answers: dict[str, object]) -> None:
    commit = template.git(template.clone, "rev-parse", "HEAD")
    try:
        template.copy(hub, commit, json.dumps(answers, ensure_ascii=False), Path(hub.root))
    except copier_runs.CopierFailed as error:
        if refusal := REFUSAL.search(error.errors):
            raise UsageError(f"{refusal[1].replace('_', '-')}: {' '.join(refusal[2].split())}") from None
        raise HubError(f"Copier could not write the hub: {error}") from None
    template.record_source(Path(hub.root))
