"""A template that moves on."""

import os

from .shell import commit, replace, write

RULES = "template/AGENTS.md.jinja"
CATALOG = "hub_checks/fronts/cli/catalog.py"


def leave_out_runtime(source):
    """Keep one file of the runtime in the template. The rest is nine tenths of Copier's work."""
    (source / "template/.hub/hub_checks").unlink()
    link = source / "template/.hub" / CATALOG
    link.parent.mkdir(parents=True)
    link.symlink_to(os.path.relpath(source / CATALOG, link.parent))
    return commit(source, "Leave out the runtime")


def release(source):
    replace(source / RULES, "Read on demand.", "Read only on demand.")
    replace(source / CATALOG, "Add an entry to the journal", "Add a dated entry")
    for name in (".hub/folder/STATE.md.j2", "hub.yml.jinja", "ACCESS.md.jinja", "checks/README.md"):
        write(
            source / "template" / name, (source / "template" / name).read_text() + "\n# new in the template\n"
        )
    return commit(source, "Release")
