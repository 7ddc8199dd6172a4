"""The files of a hub that the template keeps up to date, and what Copier leaves to tell that it ran."""

from .hub import ANSWERS

RUNTIME = ".hub/"
# A user may edit these, and an update merges the template's changes in.
EDITABLE = (
    "AGENTS.md", "CLAUDE.md", "README.md", "conftest.py", "pytest.ini", ".gitignore", ".gitattributes",
    "bin/", "roles/", "templates/", ".claude/agents/", ".claude/settings.json",
)  # fmt: skip
# The template renders it on an update only, and git ignores it. `bin/hub update` never brings it in.
UPDATE_MARK = ".hub/updated/.gitignore"
# In .git/hub/: a hard link to each of the template's files that git ignores. copier.yml reads their names.
IGNORED_LINKS = "ignored"


def is_templates(path: str) -> bool:
    return path.startswith((*EDITABLE, RUNTIME, ".githooks/", ANSWERS))
