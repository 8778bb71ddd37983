"""What a log says happened to the files: its edits, its git commands and what it saw."""
