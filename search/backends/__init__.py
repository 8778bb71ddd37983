"""What matches: the programs that search, behind one small interface."""
