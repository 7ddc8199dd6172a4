"""Tokens and dollars, from the clients' own records, and the budgets that limit them."""
