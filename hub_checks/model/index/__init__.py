"""What every keyword index shares: its file, its terms, queries, scores and snippets."""
