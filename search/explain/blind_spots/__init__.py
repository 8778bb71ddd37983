"""What an agent cannot see in a tree, whatever it searches for."""
