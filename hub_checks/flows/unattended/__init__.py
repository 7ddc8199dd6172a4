"""Teams that start with nobody there: for a routine, an alerting monitor or a ticket."""
