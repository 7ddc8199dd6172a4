"""Getting each test's result from a check as it was typed. One module for each runner."""
