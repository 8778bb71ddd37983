"""The files as they were at each call of a session.

`checkout` opens the local folder, and gives a `SessionTree`. In a git repository that is a
`RebuiltTree`, which `rebuilder` makes in three steps:

1. `record/` reads from the log what each call changed, and what it showed of each file.
2. `history/` finds the commit for each call, and the text of each file that differed from it.
   `git/` reads the repository for it, and `history/doubts` says what we cannot be sure of.
3. `private_copy` brings a temporary folder to that state when a call is replayed.
"""
