"""Parses a command line into a small tree of the forms that can be replayed."""
