"""What several harnesses do alike."""
