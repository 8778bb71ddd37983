"""The list of sessions, which keeps itself up to date, and its overview."""
