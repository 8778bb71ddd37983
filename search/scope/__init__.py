"""Which files: allowed roots, walking, ignore rules, text and archives."""
