"""A model's investigation, with checked citations."""
