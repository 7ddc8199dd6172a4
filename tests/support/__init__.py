"""What the tests share: hubs, repos and a scripted model."""
