"""The documents and commit messages of the client's checkouts, searched where they lie."""
