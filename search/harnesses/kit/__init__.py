"""The parts that harnesses share. A harness's folder holds only what is particular to it.

To take a call:
    arguments       reading an argument of the wrong type
    grep_options    the arguments that are named after ripgrep's flags
    path_checks     refusing a path that is missing or of the wrong kind
    denials         refusing a call that the user's settings deny
    repeats         counting identical calls in a row

To search and list:
    ripgrep         ripgrep's counts, errors and printed paths
    ripgrep_config  a ripgrep config that the settings name
    max_count       a limit on the matches in each file
    fallbacks       git grep, grep and JavaScript, tried in turn
    dash_patterns   a pattern that the program takes for a flag
    path_globs      npm's and Python's globs
    ignore_rules    ignore rules that a harness applies itself
    folders         one level of a folder

To read a file:
    reading         its lines, its encoding, and refusing it
    file_types      telling binary files, images and documents from text
    sparse_checkouts  a file that git tracks, and leaves out of the folder
    instructions    a subfolder's instruction files, sent with its first read

To reply:
    grep_pages      printing a grep's matches, and paging by the lines printed
    truncation      keeping the two ends, or the last lines, of a long text
    wording         counts, sizes and schema errors

To parse a logged reply:
    logged          failures, empty replies and footers; rows from paths and numbered lines
    shell_tool      a shell tool, whose output is parsed once its wrapper is off
"""
