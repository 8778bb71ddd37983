"""The programs that are replayed, and the flags that each may take. All else is refused."""

from grepglass.search.shell.flags import Grammar

_MATCHING = """
    -e --regexp=, -F --fixed-strings, -i --ignore-case, -w --word-regexp, -v --invert-match,
    -n --line-number, -l --files-with-matches, -c --count, -o --only-matching, -q --quiet,
    -a --text, -m --max-count=, -A --after-context=, -B --before-context=,
"""
_POSIX = """
    -E --extended-regexp, -G --basic-regexp, -P --perl-regexp, -I, -L --files-without-match,
    -H --with-filename, -h --no-filename, -NUM -C --context=, --colour --color=?,
"""
_RIPGREP = """
    -x --line-regexp, -s --case-sensitive, -S --smart-case, -P --pcre2, -U --multiline,
    --multiline-dotall, --crlf, --no-unicode, -C --context=, -N --no-line-number,
    -H --with-filename, -I --no-filename, --heading, --no-heading, --color=, --column, --trim,
    -r --replace=, -M --max-columns=, --max-columns-preview, -0 --null, --no-messages,
    --files, --files-without-match, --sort=, --sortr=, -j --threads=,
    -g --glob=, --iglob=, -t --type=, -T --type-not=, -d --maxdepth --max-depth=, --max-filesize=,
    -. --hidden, --no-hidden, -u --unrestricted, --no-ignore, --no-ignore-vcs, --no-ignore-dot,
    --no-ignore-parent, --no-require-git, -L --follow, --no-follow, --binary,
    --sort-files, --glob-case-insensitive, --mmap, --no-mmap,
    --no-config, --line-buffered, -E --encoding=
"""
_GREP = """
    -x --line-regexp, -r --recursive, -R --dereference-recursive, -s --no-messages, -Z --null,
    --include=, --exclude=, --exclude-dir=, --binary-files=, --line-buffered, --no-ignore-files
"""
_ENDS = "-NUM -n --lines=, -c --bytes=, -q --quiet, -v --verbose"

GRAMMARS = {
    "rg": Grammar(_MATCHING + _RIPGREP),
    "grep": Grammar(_MATCHING + _POSIX + _GREP),
    "git grep": Grammar(
        _MATCHING + _POSIX + "--name-only -l --files-with-matches, --untracked, --no-color, -r"
    ),
    "git ls-files": Grammar("-c --cached, -o --others, -i --ignored, --exclude-standard, -z"),
    "ls": Grammar(
        "-1, -l, -a --all, -A --almost-all, -d --directory, -R --recursive, -h --human-readable,"
        "-t, -S, -r --reverse, -F --classify, -p, --group-directories-first, --color="
    ),
    "cat": Grammar("-n --number, -A --show-all, -v, -E --show-ends, -T --show-tabs, -e, -t"),
    "nl": Grammar("-b --body-numbering=, -w --number-width=, -s --number-separator="),
    "head": Grammar(_ENDS),
    "tail": Grammar(_ENDS),
    "sed": Grammar("-n --silent --quiet, -e --expression=, -E -r --regexp-extended"),
    "wc": Grammar("-l --lines, -w --words, -c --bytes, -m --chars"),
    "sort": Grammar(
        "-u --unique, -r --reverse, -n --numeric-sort, -h --human-numeric-sort, -V --version-sort,"
        "-g --general-numeric-sort, -f --ignore-case, -b --ignore-leading-blanks, -s --stable,"
        "-k --key=, -t --field-separator="
    ),
    "uniq": Grammar("-c --count, -d --repeated, -u --unique"),
    "cut": Grammar("-b --bytes=, -c --characters=, -f --fields=, -d --delimiter="),
    "tr": Grammar("-d --delete, -s --squeeze-repeats", flags_first=True),
    "xargs": Grammar(
        "-0 --null, -d --delimiter=, -r --no-run-if-empty, -n --max-args=, -I=", flags_first=True
    ),
    "bash": Grammar("-c, -l --login", flags_first=True),
    "cd": Grammar(),
    "pwd": Grammar(),
}
GIT = Grammar("-C=, -P --no-pager", flags_first=True)
"""What may come before git's subcommand."""

WITHOUT_FLAGS = ("echo", "printf", "true", "false", ":", "exit", "test", "[")
"""Built-ins whose every argument is plain text."""

UNDER_XARGS = ("grep", "rg", "wc", "cat", "nl", "head", "tail", "sed", "ls")

FIND_PRIMARIES = {
    **dict.fromkeys(("(", ")", "!", "-not", "-a", "-and", "-o", "-or", "-true", "-false"), False),
    **dict.fromkeys(("-print", "-print0", "-prune", "-quit", "-empty", "-depth", "-xdev"), False),
    **dict.fromkeys(("-readable", "-executable"), False),
    **dict.fromkeys(("-name", "-iname", "-path", "-ipath", "-wholename", "-type"), True),
    **dict.fromkeys(("-regex", "-iregex", "-regextype", "-maxdepth", "-mindepth"), True),
    **dict.fromkeys(("-size", "-mtime", "-mmin", "-newer", "-newermt", "-perm", "-printf"), True),
}

_WRITES, _RUNS = "would write", "would run another program"
DANGERS = {
    "rg": dict.fromkeys(("--pre", "-z", "--search-zip", "--hostname-bin"), _RUNS),
    "git grep": dict.fromkeys(("-O", "--open-files-in-pager", "--textconv"), _RUNS),
    "find": dict.fromkeys(("-exec", "-execdir", "-ok", "-okdir"), _RUNS)
    | dict.fromkeys(("-delete", "-fprint", "-fprint0", "-fprintf", "-fls"), _WRITES),
    "sed": dict.fromkeys(("-i", "--in-place"), _WRITES),
    "sort": {"-o": _WRITES, "--output": _WRITES, "--compress-program": _RUNS},
}
"""Only for the wording of a refusal: a flag is refused because it is not listed above."""
