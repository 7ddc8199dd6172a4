"""What a hub holds, and how each thing is read and stored."""
