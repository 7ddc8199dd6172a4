"""A template that moves on."""

from .shell import commit, replace, write

RULES = "template/AGENTS.md.jinja"


def release(source):
    replace(source / RULES, "Read on demand.", "Read only on demand.")
    replace(source / "hub_checks/fronts/cli/catalog.py", "Add an entry to the journal", "Add a dated entry")
    for name in (".hub/folder/STATE.md.j2", "hub.yml.jinja", "ACCESS.md.jinja", "checks/README.md"):
        write(
            source / "template" / name, (source / "template" / name).read_text() + "\n# new in the template\n"
        )
    return commit(source, "Release")
