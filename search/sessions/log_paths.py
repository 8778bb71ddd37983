"""Carries paths between the machine that made a log and the tree that it is replayed on."""

import os
import re
import shlex
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from grepglass.search.logs.folders import home_above
from grepglass.search.model import Call
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import Tool, ToolKind
from grepglass.search.scope.roots import as_prefix
from grepglass.search.shell.commands import commands_in
from grepglass.search.shell.steps import unwrapped

_DRIVE = re.compile(r"[A-Za-z]:[\\/]|(?<=/)//(?=\w)")
"""A drive, or a network share that has been joined to another path."""
_WINDOWS_FOLDER = re.compile(r"(?:\\\\\?\\)?[A-Za-z]:[\\/]|\\\\[\w.$-]+\\")
_GIT_BASH_DRIVE = re.compile(r"^/(?:cygdrive/|mnt/)?([A-Za-z])(?:/|\Z)")
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|(?:\\.|[^'"\\])+|.""", re.DOTALL)
_FROM_HOME = re.compile(r"""~(?=/)|\$(?:HOME|\{HOME\})(?="?/)""")
_NESTED_WORKTREE = re.compile(r"(.+?)(?:/\.\w+/|/\.?|\.)worktrees/.+")
_PLACES = (Role.PATH, Role.FILES, Role.WORKDIR, Role.GLOB)


@dataclass(frozen=True)
class LogFolder:
    """The folder that a session ran in, as its log spells it."""

    path: str
    others: tuple[str, ...] = ()
    """The same folder in other checkouts of the repository, as `absolute` spells them."""

    @cached_property
    def is_windows(self) -> bool:
        return bool(_WINDOWS_FOLDER.match(self.path))

    @property
    def ignores_case(self) -> bool:
        """Whether the folder was on Windows or a Mac, where a name's case does not matter."""
        return self.is_windows or self.path.startswith(("/Users/", "/Volumes/"))

    @cached_property
    def checkouts(self) -> tuple[str, ...]:
        """This folder and the others, longest first, since one can lie inside another."""
        return tuple(sorted((self.absolute("."), *self.others), key=len, reverse=True))

    @cached_property
    def home(self) -> str | None:
        """The agent's home folder, where the session's folder lies in it."""
        return home_above(self.path)

    def with_home_spelled_out(self, line: str, dialect: ShellDialect) -> str:
        """A command line in which no path into the folder starts with `~` or `$HOME`."""
        if not (self.home and shlex.quote(self.home) == self.home and _FROM_HOME.search(line)):
            return line
        inner = unwrapped(line, dialect)
        text = inner.text
        commands = commands_in(text, inner.dialect)
        for start, stop in sorted((w.span for c in commands for w in c.words), reverse=True):
            is_quoted = text[start] == '"'
            found = _FROM_HOME.match(text, start + is_quoted)
            if found and not (is_quoted and found[0] == "~"):
                rest = re.sub(r"""["'\\]""", "", text[found.end() : stop])
                if self.split(os.path.normpath(self.home + rest)):
                    text = text[: found.start()] + self.home + text[found.end() :]
        return line if text == inner.text else inner.wrap(text)

    def absolute(self, path: str, cwd: str | None = None) -> str:
        """One spelling for a path that a call in `cwd` used. On Windows it is like `C:/a/b`."""
        if not self.is_windows:
            if self.home and path.startswith("~/"):
                path = self.home + path[1:]
            return os.path.normpath(os.path.join(cwd or self.path, path))
        joined = os.path.join(cwd or self.path, path.replace("\\", "/")).replace("\\", "/")
        joined = _GIT_BASH_DRIVE.sub(r"\1:/", joined)
        # A reply's parser joins paths as if they were ours, so the last drive is the one meant.
        joined = joined[max((drive.start() for drive in _DRIVE.finditer(joined)), default=0) :]
        return os.path.normpath(joined[:1].upper() + joined[1:])

    def split(self, absolute: str) -> tuple[str, str] | None:
        """The checkout that holds a path, and the path from there. None if none holds it."""
        wanted = absolute.lower() if self.is_windows else absolute
        for folder in self.checkouts:
            prefix = as_prefix(folder.lower() if self.is_windows else folder)
            if as_prefix(wanted).startswith(prefix):
                return folder, absolute[len(prefix) :] or "."
        return None

    def shown(self, path: str, cwd: str | None = None) -> str:
        """Relative to the folder if inside it, as a reply's rows are; else in full."""
        absolute = self.absolute(path, cwd)
        return inside[1] if (inside := self.split(absolute)) else absolute

    def moved(self, call: Call, tool: Tool, cwd: str | None, root: str) -> Call:
        """The call, made in `cwd`, as one that stands alone with `root` for this folder."""
        args, here = dict(call.args), self._local(".", cwd, root)
        for param in tool.params:
            value = args.get(param.name)
            is_glob = param.role is Role.PATTERN and tool.kind is ToolKind.FIND
            if param.role is Role.COMMAND and isinstance(value, str):
                line = self._moved_line(value, root)
                needs_cd = here != root and not tool.param(Role.WORKDIR)
                args[param.name] = f"cd {shlex.quote(here)} && {line}" if needs_cd else line
            elif param.role in (Role.PATH, Role.WORKDIR) and here != root:
                if isinstance(typed := value or ".", str):
                    args[param.name] = self._local(typed, cwd, root)
            elif value and (param.role in _PLACES or is_glob):
                args[param.name] = self._moved_value(value, cwd, root)
        return Call(call.tool, args)

    def without_folder(self, text: str) -> str:
        """A reply's text, with every mention of the folder taken out of its paths."""
        return self._mention.sub(lambda found: self._rest_of(found).lstrip("/") or ".", text)

    def _local(self, path: str, cwd: str | None, root: str) -> str:
        if path.startswith("~") and not (self.home and self.split(self.absolute(path, cwd))):
            return path
        return os.path.normpath(os.path.join(root, self.shown(path, cwd)))

    def _moved_value(self, value: Any, cwd: str | None, root: str) -> Any:
        if isinstance(value, list):
            return [self._moved_value(each, cwd, root) for each in value]
        if not isinstance(value, str):
            return value
        if os.path.isabs(value) or _WINDOWS_FOLDER.match(value) or value.startswith(("../", "~/")):
            return self._local(value, cwd, root)
        return value.replace("\\", "/") if self.is_windows else value

    def _moved_line(self, line: str, root: str) -> str:
        """Swap the folder's name for the root's, quoted to suit the place where it stands."""
        if self.checkouts in ((root,), ("/",)):
            return line
        spellings = {"'": root.replace("'", "'\\''"), '"': re.sub(r'["$`\\]', r"\\\g<0>", root)}

        def swapped(part: re.Match[str]) -> str:
            spelling = spellings.get(part[0][0], shlex.quote(root))
            return self._mention.sub(lambda found: spelling + self._rest_of(found), part[0])

        return _QUOTED.sub(swapped, line)

    @cached_property
    def _mention(self) -> re.Pattern[str]:
        """Matches a checkout's folder in any spelling. Its group is the rest of the path."""
        names = "|".join(map(self._spellings, self.checkouts))
        pattern = rf"""(?<![\w./-])(?:{names})(?![\w.-])((?:[\\/][^\s'":;|&]*)?)"""
        return re.compile(pattern, re.IGNORECASE if self.is_windows else 0)

    def _spellings(self, folder: str) -> str:
        names = [re.escape(name).replace("\\ ", r"\\? ") for name in folder.split("/")]
        if not self.is_windows:
            return "/".join(names)
        return r"[\\/]+".join([f"(?:{names[0]}|/{re.escape(folder[0])})", *names[1:]])

    def _rest_of(self, mention: re.Match[str]) -> str:
        return re.sub(r"\\+", "/", mention[1]) if self.is_windows else mention[1]


def main_checkout_of(folder: str) -> str:
    """The checkout that a worktree such as `shop/.worktrees/fix` lies in, or else the folder."""
    return nested[1] if (nested := _NESTED_WORKTREE.fullmatch(folder)) else folder


def file_name(path: str) -> str:
    """The last part of a path from any system."""
    return path[max(path.rfind("/"), path.rfind("\\")) + 1 :]
