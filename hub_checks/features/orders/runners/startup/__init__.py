"""What the runners of a check load or start. It is copied beside the clean copy, and stands alone."""
