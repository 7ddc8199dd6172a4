"""The comms desk: what comes in from GitHub and Slack, and the gate on what goes out."""
