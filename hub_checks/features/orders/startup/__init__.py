"""What an order's checks load at start-up."""
