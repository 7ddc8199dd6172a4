"""The defaults and choices of hub.yml that are needed without its schema, which is slow to import."""

IDLE_DAYS = 30
TRANSCRIPT_DAYS = 14
UNDO_DAYS, UNDO_MB = 7, 2000
SYNC_SECONDS = 30
EFFORTS = ("low", "medium", "high", "xhigh", "max")
TERMINALS = ("auto", "tmux", "terminal", "iterm", "linux", "here")
