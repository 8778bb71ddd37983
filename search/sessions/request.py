"""What a call asked for, in the same terms whether it went to a tool or to a shell."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache

from grepglass.search.harnesses.translation import Values
from grepglass.search.model import Row
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.pipeline.params import Role
from grepglass.search.shell.program import inner_of, kind_of, program_of
from grepglass.search.shell.steps import LineStep, steps_in

_GLOB_FLAGS = ("--glob", "--iglob", "--include")
_EXCLUDING_FLAGS = ("--exclude", "--exclude-dir")
_NOT_LITERAL = re.compile(r"\\[A-Za-z]|\[[^]]*\]")
_TESTS = re.compile(r"test|spec", re.IGNORECASE)
_ALTERNATION = re.compile(r"\\?\|")
_AROUND_A_NAME = re.compile(r"""\\[bs<>][*+]?|^\^|^\\\.|\\?\($|["']$""")
_OPERATORS = re.compile(r"[.*+?^$()\\{}]+")
_WORD = re.compile(r"[^\W\d]\w{2,}")
_DEFINES = re.compile(r"\b(?:def|class|func|function|fn|type|interface|struct|const)\b")
_QUALIFIER = re.compile(r"\w+(?:\\\.|::|->)")
_KEYWORDS = frozenset(
    (
        *("def", "class", "function", "func", "const", "let", "var", "struct", "enum", "type"),
        *("interface", "impl", "trait", "pub", "async", "export", "import", "from", "return"),
        *("public", "private", "static", "void", "self", "this", "new", "the", "and", "src"),
    )
)


@dataclass(frozen=True)
class Request:
    pattern: str = ""
    paths: tuple[str, ...] = ()
    """The files and folders as they were typed."""
    glob: str = ""
    """A grep's filter on file names."""
    excluded: tuple[str, ...] = ()
    """The globs of the files that the agent left out."""
    line_filters: tuple[str, ...] = ()
    """The patterns of the lines that the agent dropped, as with `grep -v`."""
    ignores_case: bool = False
    is_limited: bool = False
    """The agent itself set a limit: an argument, a range of lines, `head` or `-m`."""

    @cached_property
    def alternatives(self) -> Sequence[Sequence[str]]:
        """The names in each branch of the pattern, less the keywords of programming languages."""
        branches = _ALTERNATION.split(_NOT_LITERAL.sub(" ", self.pattern))
        words = (_WORD.findall(branch) for branch in branches)
        return [[word for word in own if word.lower() not in _KEYWORDS] for own in words]

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(name for branch in self.alternatives for name in branch)

    @cached_property
    def terms(self) -> frozenset[str]:
        """The names in lower case."""
        return frozenset(name.lower() for name in self.names)

    @cached_property
    def words(self) -> frozenset[str]:
        """The names, and the words that hyphens join, as in a package's name."""
        return self.names.union(re.findall(r"\w+(?:-\w+)+", self.pattern))

    @property
    def seeks_a_definition(self) -> bool:
        """Whether each branch of the pattern has a keyword that defines a name."""
        return all(map(_DEFINES.search, _ALTERNATION.split(self.pattern)))

    @cached_property
    def sole_name(self) -> str | None:
        """The name, if the pattern looks for nothing else but its definition or its calls."""
        bare = _AROUND_A_NAME.sub(" ", self.pattern)
        words = [word for word in bare.split() if word not in _KEYWORDS]
        return words[0] if len(words) == 1 and _WORD.fullmatch(words[0]) else None

    def mentions(self, name: str) -> bool:
        """Whether the pattern looks for a name, a path or a phrase, or for its last part."""
        words = [word for word in _WORD.findall(name.lower()) if word not in _KEYWORDS]
        if re.fullmatch(r"\w+(?:(?:\.|::)\w{5,})+", name):
            words = words[-1:]
        return bool(words) and self.terms.issuperset(words)

    def seeks_uses_of(self, name: str) -> bool:
        """Whether a branch of the pattern has no word but the name's, and any prefix with a dot."""
        own = set(_WORD.findall(name.lower()))
        for branch in _ALTERNATION.split(self.pattern):
            bare = _NOT_LITERAL.sub(" ", _QUALIFIER.sub(" ", branch))
            if own and set(_WORD.findall(bare.lower())) == own:
                return True
        return False

    def may_match(self, text: str, *, in_any_case: bool = False) -> bool:
        """Whether `text` has the literal parts of some branch. No pattern from a log is run."""
        pattern = self.pattern.rstrip("\"'")
        if in_any_case or self.ignores_case:
            return _has_literal_parts(pattern.lower(), text.lower())
        return _has_literal_parts(pattern, text)

    def leaves_out(self, row: Row) -> bool:
        """Whether the agent excluded the row on purpose. In doubt, it did."""
        printed = f"{row.path}:{row.text}".lower()
        if any(_has_literal_parts(own.lower(), printed) for own in self.line_filters):
            return True
        wildcards = [each for each in (self.glob, *self.paths) if "*" in each]
        if wildcards and all(map(_TESTS.search, wildcards)) and not _TESTS.search(row.path):
            return True
        globs = (glob.removeprefix("**/").removeprefix("./").rstrip("/") for glob in self.excluded)
        return any(
            fnmatchcase(f"/{row.path}", form)
            for glob in globs
            for form in (f"*/{glob}", f"*/{glob}/*")
        )


def _has_literal_parts(pattern: str, text: str) -> bool:
    branches = _ALTERNATION.split(_NOT_LITERAL.sub("*", pattern))
    parts = ([part for part in _OPERATORS.split(branch) if part] for branch in branches)
    return any(own and all(part in text for part in own) for own in parts)


def request_of(values: Values, dialect: ShellDialect) -> Request:
    if Role.COMMAND in values:
        return _from_command_line(values[Role.COMMAND], dialect)
    glob = values.get(Role.GLOB, "")
    globs = [glob] if isinstance(glob, str) else list(map(str, glob))
    return Request(
        pattern=str(values.get(Role.PATTERN, "")),
        paths=(values[Role.PATH],) if Role.PATH in values else (),
        glob=next((each for each in globs if not each.startswith("!")), ""),
        excluded=tuple(each[1:] for each in globs if each.startswith("!")),
        ignores_case=Role.IGNORE_CASE in values,
        is_limited=bool(values.get(Role.LIMIT)),
    )


@lru_cache(maxsize=1024)
def _from_command_line(line: str, dialect: ShellDialect) -> Request:
    steps = [step for step in steps_in(line, dialect) if step.kind]
    searching = [command for step in steps for command in step.commands]
    commands = [each for command in searching for each in (command, inner_of(command)) if each]
    globs = [glob for c in commands for flag in _GLOB_FLAGS for glob in c.values(flag)]
    excluded = [glob for c in commands for flag in _EXCLUDING_FLAGS for glob in c.values(flag)]
    inverted = [c for c in commands if c.has("--invert-match")]
    return Request(
        pattern="|".join(pattern for c in commands for pattern in program_of(c).search_terms(c)),
        paths=_paths_of(steps),
        glob=next((glob for glob in globs if not glob.startswith("!")), ""),
        excluded=(*excluded, *(glob[1:] for glob in globs if glob.startswith("!"))),
        line_filters=tuple(pattern.text for c in inverted for pattern in c.patterns),
        ignores_case=any(command.has("--ignore-case", "-iname") for command in commands),
        is_limited=any(program_of(command).sets_limit(command) for command in commands),
    )


def _paths_of(steps: Sequence[LineStep]) -> tuple[str, ...]:
    paths = []
    for step in steps:
        sources = (c for c in step.commands if kind_of(c) and c.piped_from is None)
        folder = step.folder or ""
        paths += [os.path.join(folder, path) for c in sources for path in c.paths] or [folder]
    return tuple(filter(None, paths))
