"""The Find pane."""

import re
from collections.abc import Sequence

from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.harnesses import Values, translate, values_of
from grepglass.search.model import Cause, Reply
from grepglass.search.pipeline import Role, ToolKind
from grepglass.tui.commands import (
    GREP_THESE,
    IN_A_SEARCH,
    IN_FIND,
    NEXT_GROUP,
    REPLY_TEXT,
    WHY,
    bindings,
)
from grepglass.tui.drawing import notify
from grepglass.tui.jobs import Job
from grepglass.tui.panes.pane import GrepInScope
from grepglass.tui.panes.search import SearchPane
from grepglass.tui.results.layout import NearMissEntry, SimilarFilesHeading

_MOST_SIMILAR_FILES = 10
_GLOB_OPTION = re.compile(r"""\s(?:-g|--glob|-i?name)[ =]+['"]?([^\s'"]+)""")


class FindPane(SearchPane):
    KIND = ToolKind.FIND
    BINDINGS = bindings(*IN_FIND)
    COMMANDS = (*IN_A_SEARCH, *IN_FIND)
    HINTS = (
        (REPLY_TEXT, "agent's text"),
        (WHY, "why"),
        (GREP_THESE, "grep these"),
        (NEXT_GROUP, "hidden"),
    )
    PROMPT = "a glob such as *.py"
    INTRODUCTION = "List files as the agent would, with those that it would never hear of."
    EXAMPLES = (("**/*.py", "by suffix"), ("src/**/test_*", "by folder and name"))

    def find_near_misses(
        self, engine: Engine, reply: Reply, cancel: CancelToken
    ) -> tuple[Content, Sequence[NearMissEntry]]:
        """Also offer the files whose names are like the glob, whatever their case."""
        from grepglass.tui.file_names import FileNames

        notice, suggestions = super().find_near_misses(engine, reply, cancel)
        if glob := _glob_of(engine, reply):
            similar = FileNames(engine, cancel).similar_to(glob, _MOST_SIMILAR_FILES, cancel)
            if similar:
                return notice, [*suggestions, SimilarFilesHeading(), *similar]
        return notice, suggestions

    def action_grep_these(self) -> None:
        """Send Grep every file that paging would reach, not only those before the cap."""
        if not (reply := self.reply) or reply.counting or not reply.shown:
            notify(self, "There are no files to search in yet.")
            return
        self.save_to_history()
        profile = self.call_fields.engine.profile
        if not translate(profile, ToolKind.GREP, {Role.FILES: []}, self.engine.roots.cwd).lost:
            Job(self).run(lambda _: {Role.FILES: _reachable_paths(reply)}, self._grep_in)
            return
        notify(self, f"The grep of {profile.name} takes no list of files, so it gets the glob.")
        _, values = self.request()
        scope = {Role.GLOB: values.get(Role.PATTERN), Role.PATH: values.get(Role.PATH)}
        self._grep_in({role: value for role, value in scope.items() if value})

    def _grep_in(self, scope: Values) -> None:
        self.post_message(GrepInScope(scope))


def _glob_of(engine: Engine, reply: Reply) -> str:
    """Return the glob of a find. In a command line, take the word after `-g` or `-name`."""
    tool = engine.profile.tool_for(reply.call)
    values = values_of(tool, reply.call) if tool else {}
    if option := _GLOB_OPTION.search(values.get(Role.COMMAND, "")):
        return option[1]
    return str(values.get(Role.PATTERN, ""))


def _reachable_paths(reply: Reply) -> list[str]:
    paged = (group for group in reply.groups or () if group.cause in (Cause.OFFSET, Cause.CAP))
    return [*(row.path for row in reply.results), *(path for g in paged for path in g.files())]
