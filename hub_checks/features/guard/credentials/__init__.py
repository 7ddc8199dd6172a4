"""Asking before a credential file is read into a transcript."""
