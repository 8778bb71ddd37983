"""Agents' logs: discovery, findings and coverage."""
