"""One module for each program, with its record in `PROGRAMS`. What they share is in `kit/`."""
