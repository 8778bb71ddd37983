"""Ranks files by keywords and by meaning."""
