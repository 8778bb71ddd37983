"""Works out, from the record and the repository, the commit and the files at each call."""
