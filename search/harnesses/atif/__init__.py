"""ATIF, the trajectory format of the Harbor framework."""
