"""What an agent may use without asking: those of the hub's tools and commands that harm nothing."""

SERVER = "hub"
# Made by `nox -s docs`, from the table of tools.
TOOLS = (
    "brief",
    "search",
    "journal",
    "set_state",
    "remember",
    "who",
    "send",
    "inbox",
    "claim",
    "order",
    "receipt",
    "ask_owner",
    "goal",
    "draft",
)
# Each of these also has a launcher of its own in bin/.
LAUNCHERS = ("brain", "context", "journal", "remind")
SUBCOMMANDS = (*LAUNCHERS, "state", "remember", "who", "send", "inbox", "claim", "release")


def commands(root: str = "") -> list[list[str]]:
    """The first words of each command line. Without `root`, as typed at the hub's root."""
    directory = f"{root}/bin" if root else "bin"
    own = [[f"{directory}/{name}"] for name in LAUNCHERS]
    return own + [[f"{directory}/hub", name] for name in SUBCOMMANDS]
