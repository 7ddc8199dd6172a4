"""Trading presence, claims and messages with other clones, through refs/hub/* on the remote."""
