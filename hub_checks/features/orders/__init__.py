"""Work orders: issuing and taking them, receipts, verifying, landing, and the goals above them."""
