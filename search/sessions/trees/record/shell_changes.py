"""Reads what a logged command line did to files. The line is parsed, and never run."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from grepglass.search.backends.runner import Runner, find_program
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.pipeline.params import Role
from grepglass.search.scope.globs import expand_braces
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.trees.record.events import (
    ChangedUnseen,
    Copied,
    Edited,
    ProgramRan,
    RecordEvent,
    Removed,
    Writing,
    Written,
    changes_of_patch,
)
from grepglass.search.sessions.trees.record.git_commands import GitCommand
from grepglass.search.sessions.trees.record.observations import as_bytes, as_text
from grepglass.search.sessions.trees.record.text_edits import Appending
from grepglass.search.shell.commands import read_command
from grepglass.search.shell.file_effects import (
    CopiesTo,
    EditsWithSed,
    FileEffect,
    Removes,
    SavesInput,
    Touches,
)
from grepglass.search.shell.program import inner_of, kind_of, program_of
from grepglass.search.shell.steps import LineStep, steps_in
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Argument

_PATCHERS = ("apply_patch", "applypatch", "patch", "git apply")
_SURE_TO_SUCCEED = ("cd", "echo", "printf", "cat")
_WRITES_NO_FILE = ("chmod", "sleep", "gh", "curl", "jq", "which", "ps", "diff", "date")
_PRINTS_COMMITS = ("git log", "git show", "git diff", "git rev-parse", "git commit", "gh")
_REWRITING_WORD = re.compile(
    r"--write|--fix|--in-place|-w|-\w{0,3}i|(?:\w+:)?(?:\w*fmt|format|fix|generate|codegen)\S*"
    r"|black|isort|goimports|clang-format|Set-Content|Add-Content|Out-File"
)
_CHECKING_WORD = re.compile(r"(?:\w*test|jest|build|\w*check|\w*lint|vet|tsc|mypy|clippy)(?::\S+)?")
_ONLY_ADD_FILES = ("cp", "mkdir", "touch", "tee", "rmdir")
_UPDATES_A_LOCK_FILE = frozenset(("install", "add", "update", "upgrade", "lock", "tidy"))
_WRITING_CODE = re.compile(
    r"\.write(?:_text|_bytes|lines|File\w*)?\(|writeFile|inplace=|open\(.*, *['\"]w"
)
_FILE_NAME = re.compile(r"[\w./@*-]*[\w*]\.[A-Za-z]\w*")
_QUOTED_FILE_NAME = re.compile(rf"""["']({_FILE_NAME.pattern})["']""")
_GIT_OPTION_WITH_VALUE = ("-C", "-c")
_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\"}


@dataclass(frozen=True, slots=True)
class LineReader:
    """Reads the command lines of one session."""

    folder: LogFolder
    inner: str
    """The path from the repository's top to the session's folder."""
    dialect: ShellDialect
    runner: Runner
    scripts: dict[str, str] = field(default_factory=dict)
    """What the session wrote into each file, in case it goes on to run one."""

    def remember(self, event: RecordEvent) -> None:
        if isinstance(event, Written):
            self.scripts[event.path] = event.text

    def events(self, call: AuditedCall) -> Iterator[tuple[RecordEvent, bool]]:
        """Each comes with whether a search or a read follows it in the line."""
        output, status = _outcome(call)
        if output is None:
            return
        steps = steps_in(call.command, self.dialect)
        start = self.folder.absolute(call.values.get(Role.WORKDIR) or ".", call.logged.cwd)
        printers = sum(c.program in _PRINTS_COMMITS for step in steps for c in step.commands)
        for index, step in enumerate(steps):
            if not step.is_other_work:
                continue
            changes_folder = any(command.program == "cd" for command in step.commands)
            if step.folder is None or changes_folder:  # We cannot tell which files it means.
                is_certain = any(map(_changes_what_is_there, step.commands))
                yield ProgramRan(start, Writing.CERTAIN if is_certain else Writing.POSSIBLE), False
                continue
            cwd = self.folder.absolute(step.folder or ".", start)
            is_certain = step.is_simple and _surely_ran(steps, index, status)
            has_search_after = any(later.kind for later in steps[index + 1 :])
            for place, command in enumerate(step.commands):
                source = step.commands[place - 1] if command.piped_from is not None else None
                ran = _CommandRan(self, command, cwd, _input_of(command, source))
                for event in ran.events(output, is_alone=printers == 1):
                    self.remember(event)
                    if is_certain or not isinstance(event, Written | Edited | Removed | Copied):
                        yield event, has_search_after
                    else:
                        yield ChangedUnseen(event.path), has_search_after


@dataclass(frozen=True, slots=True)
class Filtering:
    """An edit that is made by giving the text to a program as its input. It opens no file."""

    argv: Sequence[str]
    runner: Runner

    def apply(self, text: str) -> str | None:
        done = self.runner.run(self.argv, self.runner.roots.cwd, stdin=as_bytes(text))
        return None if done.status else as_text(done.stdout)

    def undo(self, text: str) -> str | None:
        return None


@dataclass(frozen=True, slots=True)
class _CommandRan:
    """One command of a logged line, in the folder where it ran."""

    reader: LineReader
    command: ParsedCommand
    cwd: str
    input: str | None
    """What it read from a here-document or a pipe, if the line tells."""

    def events(self, output: str, *, is_alone: bool) -> Iterator[RecordEvent]:
        command, words = self.command, self._words
        program = command.program
        for path, appends in command.writes:
            yield from self._written(path, _printed_by(command, self.input), appends=appends)
        if program in _PATCHERS and self.input and not {"--check", "--cached", "-R"} & set(words):
            yield from changes_of_patch(self.input, self._located)
        elif program.startswith("git "):
            yield from self._git(output, is_alone).events()
        elif effects := program_of(command).effects:
            yield from self._file_changes(effects)
        elif program in (*_WRITES_NO_FILE, *_SURE_TO_SUCCEED):
            return
        elif program == "patch" or _changes_what_is_there(command):
            yield from self._unnamed_changes()
        elif not kind_of(command):
            yield from self._program_ran()

    @property
    def _words(self) -> list[str]:
        return [word.text for word in self.command.words[1:]]

    def _located(self, path: str) -> str:
        """A path from `~` is left as it is, and so lies in no checkout."""
        return path if path.startswith("~") else self.reader.folder.absolute(path, self.cwd)

    def _file_changes(
        self, effects_of: Callable[[ParsedCommand], Iterable[FileEffect]]
    ) -> Iterator[RecordEvent]:
        command = self.command
        if any(w.refusal or any(part.is_variable for part in w.parts) for w in command.words):
            if _changes_what_is_there(command):
                yield ProgramRan(self.cwd, Writing.CERTAIN)
            elif program_of(command).changes_files(command):
                yield ProgramRan(self.cwd, Writing.LIKELY)
            named = filter(_FILE_NAME.fullmatch, self._words) if command.program != "cp" else ()
            yield from (ChangedUnseen(self._located(name), only_if_present=True) for name in named)
            return
        arguments = [
            Argument(text, word.span)
            for word in command.words
            for text in ([word.text] if word.is_literal else expand_braces(word.text))
        ]
        for effect in effects_of(read_command(arguments, self.reader.dialect)):
            yield from self._events_of(effect)

    def _events_of(self, effect: FileEffect) -> Iterator[RecordEvent]:
        path = self._located(effect.path)
        match effect:
            case Removes():
                yield Removed(path)
            case CopiesTo(_, source, is_move):
                yield Copied(path, self._located(source), is_move)
            case SavesInput(name, appends):
                yield from self._written(name, self.input, appends=appends)
            case Touches():
                yield Edited(path, Appending(""))
            case EditsWithSed(_, argv) if argv and find_program("sed"):
                yield Edited(path, Filtering(argv, self.reader.runner))
            case _:
                yield ChangedUnseen(path)

    def _unnamed_changes(self) -> Iterator[ProgramRan]:
        """`find` changes only what it finds. Any other command could reach the whole folder."""
        command, words = self.command, self._words
        if command.program != "find" or not command.is_literal:
            yield ProgramRan(self.cwd, Writing.CERTAIN)
            return
        is_plain = {"!", "-not", "-o", "-or", "-iname"}.isdisjoint(words)
        names = tuple(command.values("-name")) if is_plain else ()
        for path in command.paths or ["."]:
            yield ProgramRan(self._located(path), Writing.CERTAIN, names)

    def _written(self, name: str, text: str | None, *, appends: bool) -> Iterator[RecordEvent]:
        if "$" in name:
            yield ProgramRan(self.cwd, Writing.LIKELY)
            return
        path = self._located(name)
        if text is None:
            yield ChangedUnseen(path)
        else:
            yield Edited(path, Appending(text)) if appends else Written(path, text)

    def _program_ran(self) -> Iterator[RecordEvent]:
        """The files that a formatter is given, or that a writing script names, become unknown."""
        words = [self.command.program, *self._words]
        inline = (redirect.target.text for redirect in self.command.redirects)
        saved = (self.reader.scripts.get(self._located(word), "") for word in words[:2])
        script = "\n".join([*words, *inline, *saved])
        if is_a_writing_script := bool(_WRITING_CODE.search(script)):
            names = _QUOTED_FILE_NAME.findall(script)
        elif any(map(_REWRITING_WORD.fullmatch, words)):
            names = list(filter(_FILE_NAME.fullmatch, words[1:]))
        elif not _UPDATES_A_LOCK_FILE.isdisjoint(words):
            names = []
        else:
            is_check = any(map(_CHECKING_WORD.fullmatch, words[:4]))
            yield ProgramRan(self.cwd, Writing.UNLIKELY if is_check else Writing.POSSIBLE)
            return
        yield ProgramRan(self.cwd, Writing.LIKELY)
        may_be_only_read = is_a_writing_script and len(set(names)) > 1
        for path in map(self._located, names):
            yield ChangedUnseen(path, only_if_present=True, may_be_only_read=may_be_only_read)

    def _git(self, output: str, is_alone: bool) -> GitCommand:
        words, ran = self._words, self
        while words[0].startswith("-") and words[1:]:
            if words[0] == "-C":
                ran = replace(ran, cwd=ran._located(words[1]))
            words = words[2:] if words[0] in _GIT_OPTION_WITH_VALUE and words[2:] else words[1:]
        inside = self.reader.folder.split(ran.cwd)
        checkout = inside[0] if inside and "worktree" not in inside[1] else ran.cwd
        top = checkout.removesuffix(f"/{self.reader.inner}")
        return GitCommand(words[0], words[1:], ran.cwd, top, output, is_alone)


def _changes_what_is_there(command: ParsedCommand) -> bool:
    """Whether a command removes, moves or edits files, itself or through one that it runs."""
    acting = inner_of(command) or command
    return acting.program not in _ONLY_ADD_FILES and program_of(acting).changes_files(acting)


def _outcome(call: AuditedCall) -> tuple[str | None, int | None]:
    """What the line printed, or None if it never ran; and its exit status, if that is known."""
    logged = call.logged
    if logged.text is None:
        return "", None
    unwrapped = call.tool.unwrap(call.text) if call.tool and call.tool.unwrap else None
    status = logged.exit_code
    if status is None and unwrapped:
        status = unwrapped.status
    if (unwrapped and unwrapped.refused) or (logged.is_error and status is None):
        return None, None
    return f"{unwrapped.head}\n{unwrapped.tail or ''}" if unwrapped else call.text, status or 0


def _surely_ran(steps: Sequence[LineStep], index: int, status: int | None) -> bool:
    """Whether a step ran and succeeded. The exit status tells only of the line's last list."""
    if status is None or (status and index == len(steps) - 1):
        return False
    if not status and all(step.after == "&&" for step in steps[max(index, 1) :]):
        return True
    while index and steps[index].after == "&&":
        index -= 1
        commands = steps[index].commands
        if not all(
            each.program in _SURE_TO_SUCCEED or program_of(each).effects for each in commands
        ):
            return False
    return not index or steps[index].after == ";"


def _input_of(command: ParsedCommand, source: ParsedCommand | None) -> str | None:
    if command.here_document is not None or source is None:
        return command.here_document
    return _printed_by(source, source.here_document)


def _printed_by(command: ParsedCommand, given: str | None) -> str | None:
    """What a command prints, where the line alone tells."""
    words = [word.text for word in command.words[1:]]
    if not command.is_literal:
        return None
    if command.program == "tee" or (command.program == "cat" and not words):
        return given
    if command.program == "echo" and not any(w.startswith("-") or "\\" in w for w in words):
        return " ".join(words) + "\n"
    if command.program == "printf" and words[:1] == ["%s\\n"]:
        return "".join(f"{word}\n" for word in words[1:])
    if command.program == "printf" and len(words) == 1:
        is_plain = re.fullmatch(r"(?:[^%\\]|\\[nt\\])*", words[0])
        return re.sub(r"\\(.)", lambda found: _ESCAPES[found[1]], words[0]) if is_plain else None
    return None
