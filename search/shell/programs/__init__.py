"""The programs that can be replayed, one family a module."""
