"""`order land --all`: rebase the verified orders, test them together, and land all but those that fail."""
