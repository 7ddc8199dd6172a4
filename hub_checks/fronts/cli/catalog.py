"""Every command, by topic."""

# name: (module, summary, whether it needs the hub's libraries)
TOPICS = {
    "Every day": {
        "context": ("context", "Print the brief, for every folder or for one", False),
        "status": ("status", "Show what needs you, what is broken and who is working", True),
        "board": ("board", "Serve a live page of folders, agents and decisions", True),
        "work": ("work", "Start an agent in a folder's repo", True),
        "wall": ("wall", "Run a command inside a folder's walls, or print them", True),
        "journal": ("journal", "Add an entry to the journal, or read some days of it", False),
        "state": ("state", "Change one section of a folder's STATE.md", False),
        "remember": ("remember", "Save a lasting fact as a memory", False),
        "forget": ("forget", "Remove a memory", False),
        "tidy": ("tidy", "List repeated, contradicting and stale notes, with changes to accept", False),
        "remind": ("remind", "Leave a reminder that reaches the brief when it is due", False),
        "brain": ("brain", "Search the notes by keyword and by meaning", True),
        "undo": ("undo", "Take back what an agent's command or edit did to a checkout", True),
        "new": ("new", "Add a folder and its agent", True),
        "archive": ("archive", "Retire a folder, or bring one back", True),
        "sync": ("sync", "Review, or commit, merge and push, the hub's notes", True),
    },
    "Sessions": {
        "who": ("who", "List the live sessions, here and on other clones", True),
        "send": ("send", "Send a message to a session, a folder or the main session", True),
        "inbox": ("inbox", "Read your messages, or see what became of those you sent", True),
        "claim": ("claim", "Keep other sessions from editing files, or list the claims", True),
        "release": ("release", "Give up claims", True),
        "exchange": ("exchange", "Trade sessions, claims and messages with other clones now", True),
        "sessions": ("sessions", "Import, list, show and search past sessions", True),
        "why": ("why", "Name the session, request and order behind a line, a file or a commit", True),
        "report": ("report", "Write the client's report for a week or any days", True),
        "usage": ("usage", "Show token use by folder, day and host", True),
    },
    "Orders and teams": {
        "order": ("order", "Issue, take, verify and land work orders", True),
        "goal": ("goal", "Keep goals, from idea to landed", True),
        "team": ("team", "Hand a task to a team of agents in tmux", True),
        "tickets": ("tickets", "Follow labelled issues and pull requests to their ends", True),
        "comms": ("comms", "Watch the forges and Slack, and check and send drafts", True),
        "push": ("push", "Ask the owner's word to push one commit of a client's repo", True),
        "approvals": ("approvals", "List what waits for the owner's word", True),
        "approve": ("approve", "Carry out a waiting action, or go through them all (owner only)", True),
        "reject": ("reject", "Turn one down", True),
        "away": ("away", "Let agents work on while you are away, or see what happened", True),
        "standing": ("standing", "Let routines and tickets start teams while nobody is there", True),
        "ledger": ("ledger", "Check the hash chains, show them, or repair them", True),
    },
    "Upkeep": {
        "monitor": ("monitor", "Run the monitors, list their states, or snooze an alert", True),
        "briefing": ("briefing", "Write the morning briefing now", True),
        "schedule": ("schedule", "Install, remove or show the scheduled jobs", True),
        "secret": ("secret", "Store a secret, or give it to one command", True),
        "remote": ("remote", "Run a command on the remote box", False),
        "notify": ("notify", "Send a notification to the desktop and the Apprise addresses", True),
        "guard": ("guard", "Say what the guard would do with a command, and why; runs nothing", True),
        "scan": ("scan", "Look for secrets in files", True),
        "allow": ("allow", "Allow one false alarm of the secret scanner (owner only)", True),
        "gates": ("gates", "Run the gates over the hub's history, as in CI", True),
    },
    "This machine": {
        "doctor": ("doctor", "Check this hub and this machine", True),
        "setup": ("setup", "Make this clone ready; safe to rerun", False),
        "connect": ("connect", "Give an agent client, or a client's checkout, this hub", True),
        "disconnect": ("disconnect", "Undo a connect", True),
        "update": ("update", "Upgrade the rules and runtime from the template", True),
        "import": ("import_hub", "Bring over a Bash hub that has a hub.conf", True),
        "list": ("list_hubs", "List the hubs on this machine", False),
        "completion": ("completion", "Print the completion script for bash, zsh or fish", False),
        "handover": ("handover", "Write the document for the client or a successor", True),
        "uninstall": ("uninstall", "Remove this clone's connections and jobs, or all its local data", True),
    },
    "Run by clients and hooks": {
        "mcp": ("mcp", "Serve the hub's tools to an agent over stdio", True),
        "browser": ("browser", "Serve Playwright's browser tools over stdio, with this hub's profile", False),
        "finish": ("finish", "Journal and commit ended sessions now; hooks do this by themselves", True),
    },
}
COMMANDS = {name: row for topic in TOPICS.values() for name, row in topic.items()}
# What `--help` lists without `--all`.
EVERYDAY: dict[str, tuple[str, ...]] = {
    "See": ("status", "board", "context", "brain"),
    "Work": ("work", "order", "team", "undo"),
    "Keep": ("new", "journal", "sync", "doctor"),
}
# What the completion scripts call.
COMPLETE = "complete"
# What the post-commit hook calls when a commit has taken files out of git.
FOLLOW = "follow-template-files"
# These have no parser, only `run_unlisted`. name: (module, whether it needs the hub's libraries)
UNLISTED = {"--version": ("version", True), COMPLETE: ("candidates", False), FOLLOW: ("template_files", True)}
# These have `run_anywhere` in place of `run`.
ANYWHERE = ("list", "completion")
FOR_EVERY_HUB = ("status", "doctor", "update", "usage")
