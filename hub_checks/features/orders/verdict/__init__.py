"""How the runs of an order's checks and the reading of its change become a verdict."""
