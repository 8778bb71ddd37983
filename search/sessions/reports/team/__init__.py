"""Sums up many sessions: a cached digest of each audit, and the team report made from them."""
