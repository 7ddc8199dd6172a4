"""The doctor and the gates, as pytest collections."""
