"""The files as they were at each call of a session."""
