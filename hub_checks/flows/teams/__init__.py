"""Teams of agents in tmux, each with its own worktree."""
