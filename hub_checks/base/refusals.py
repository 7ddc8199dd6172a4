"""Telling an agent why something failed inside walls."""

# How programs word a refusal. The last is for a file that cannot be replaced.
SIGNS = ("read-only file system", "permission denied", "operation not permitted", "resource busy")
LOOKED_AT = 20_000


def explain(output: str, folder: str | None) -> str:
    """One line, if a program's output shows what may be a refusal by the walls."""
    text = output[-LOOKED_AT:].lower().replace("permission denied (", "")  # That is ssh's, about a login.
    if not any(sign in text for sign in SIGNS):
        return ""
    name = folder or "hub"
    return (
        f"If a path was refused, that is the walls of {name}, so do not work around it: the owner sees them "
        f"with `bin/hub wall {name}`, and can open a path under walls.open in hub.yml."
    )
