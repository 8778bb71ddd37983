"""What each agent had at each call, and what that cost.

1. `entries` lists each text that entered a model's context, and `stays` says when it left.
2. `costs` gives each of those its tokens, from the usage that the log states.
3. `excerpts` finds the lines that a text quotes, and `mentions` the files that it names.
4. `placing` finds those lines in a version of a file, and `showings` gathers them for each file.
5. `seen` is the index that says whether an agent had a line. Nothing else answers that.
"""
