"""Making a hub, and setting up a clone of one."""
