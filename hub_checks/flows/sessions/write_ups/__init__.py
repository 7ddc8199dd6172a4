"""What a session did, from git and from its transcript, as an entry of the journal."""
