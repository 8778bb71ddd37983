"""Reads the user's repository and working folder, and writes to neither."""
