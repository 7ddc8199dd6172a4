"""What features record for the brief and the doctor to read."""
