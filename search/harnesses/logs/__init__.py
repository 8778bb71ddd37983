"""What the harnesses' log readers share: the values they give, and tolerant access to files."""
