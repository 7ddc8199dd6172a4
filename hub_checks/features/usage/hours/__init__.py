"""The person's active time, and the agents' unattended time, over every clone."""
