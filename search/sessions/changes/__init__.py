"""The names that a session changed, their uses, and the builds that failed on them.

1. `edits` compares the definitions in a file before and after each call, and folds those edits
   into one `Change` for each name.
2. `uses` decides which places in the project use a changed name.
3. `builds` reads the places at which a build or a test failed, and `stranded` ties them to changes.
4. `tracker` runs those steps, and `ranking` puts first the uses that are likeliest to break.
"""
