"""Everything that talks to another program or service."""
