"""Parses and replays command lines, without a shell."""
