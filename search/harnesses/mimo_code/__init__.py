"""MiMo Code, a fork of opencode."""
