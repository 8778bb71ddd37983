"""Decides which searches and reads misled the agent or wasted its calls."""
