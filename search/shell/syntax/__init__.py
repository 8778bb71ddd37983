"""Parses a command line into a small tree, and a command's arguments into flags and operands."""
