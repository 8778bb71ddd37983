"""The Find pane."""

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.harnesses import Values, translate
from grepglass.search.model import Cause, Reply
from grepglass.search.pipeline import Role, ToolKind
from grepglass.search.words import counted
from grepglass.tui.commands import GREP_THESE, WHY
from grepglass.tui.drawing import notify, plain
from grepglass.tui.jobs import Job
from grepglass.tui.messages import GrepInScope
from grepglass.tui.panes.search import SearchPane
from grepglass.tui.results.globs import glob_of
from grepglass.tui.results.layout import ResultLayout, SimilarFilesHeading
from grepglass.tui.results.nothing_found import NothingFound

_MOST_SIMILAR_FILES = 10
_MOST_SUFFIXES = 6


class FindPane(SearchPane):
    KIND = ToolKind.FIND
    COMMANDS = (GREP_THESE,)
    HINTS = ((WHY, "why"), (GREP_THESE, "grep these"))
    PROMPT = "a glob such as *.py"
    INTRODUCTION = "List files as the agent would, and those that it never hears of."
    EXAMPLES = (("**/*.py", "by suffix"), ("src/**/test_*", "by folder and name"))

    def prepare_results(self, layout: ResultLayout) -> None:
        self.results.glob = glob_of(self.reply_engine, layout.reply)

    def find_near_misses(self, engine: Engine, reply: Reply, cancel: CancelToken) -> NothingFound:
        """Also offer the files whose names are like the glob, whatever their case."""
        from grepglass.tui.file_names import FileNames

        found = super().find_near_misses(engine, reply, cancel)
        names, glob = FileNames(engine, cancel), glob_of(engine, reply)
        if similar := names.similar_to(glob, _MOST_SIMILAR_FILES, cancel):
            return NothingFound([*found.suggestions, SimilarFilesHeading(), *similar], {})
        if not found.facts:
            return found
        tree = plain(counted(len(names), "file"), "bold")
        if kinds := names.suffixes().most_common(_MOST_SUFFIXES):
            tree += plain(", such as " + ", ".join(f"{n:,} {suffix}" for suffix, n in kinds))
        return found._replace(facts={"The tree has": [tree], **found.facts})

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


def _reachable_paths(reply: Reply) -> list[str]:
    paged = (group for group in reply.groups or () if group.cause in (Cause.OFFSET, Cause.CAP))
    return [*(row.path for row in reply.results), *(path for g in paged for path in g.files())]
