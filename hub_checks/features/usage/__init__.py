"""Token use by folder, day and host, from the clients' own records."""
