"""The file viewer, paged as the agent's read tool would page it."""
