"""What a running tool can reach: the roots, the sources, and its own settings."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

from grepglass.search.backends.matcher import MatchedLine, Pattern
from grepglass.search.backends.narrowing import NarrowingSearch
from grepglass.search.backends.runner import Runner
from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Call, Flag, FlagKind, Unit
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.conversation import Conversation
from grepglass.search.pipeline.cuts import plain_text
from grepglass.search.pipeline.file_lines import FileLines
from grepglass.search.pipeline.order import Order, path_key
from grepglass.search.pipeline.searches import AreaSearch, FileList, LineSearch
from grepglass.search.pipeline.selection import Selection, select_all
from grepglass.search.pipeline.source import Source
from grepglass.search.pipeline.tracked_text import Text
from grepglass.search.scope.area import Area
from grepglass.search.scope.globs import either_case
from grepglass.search.scope.inventory import EntryKinds, FileInventory
from grepglass.search.scope.pages import PagedFile
from grepglass.search.scope.roots import Roots, checked_name
from grepglass.search.scope.text import opened, read_whole

if TYPE_CHECKING:
    from grepglass.search.semantic.index import SemanticIndex

S = TypeVar("S", bound=Source)
A = TypeVar("A", bound=AreaSearch)

MAX_PATTERN_LENGTH = 30_000


@dataclass(frozen=True, slots=True)
class Context:
    """The state of one running call. Every source that it opens is counted in the ledger."""

    call: Call
    behaviour: Behaviour
    runner: Runner
    conversation: Conversation
    index: Callable[[], "SemanticIndex"]
    sources: list[Source] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    spills: list[str] = field(default_factory=list)
    skipped_steps: list[str] = field(default_factory=list)
    """The steps of a shell line, as typed, that `&&`, `||`, `if` or an exit kept from running."""
    started: float = field(default_factory=time.perf_counter)

    @property
    def roots(self) -> Roots:
        return self.runner.roots

    @property
    def cwd(self) -> str:
        return self.roots.cwd

    @property
    def cancel(self) -> CancelToken:
        return self.runner.cancel

    def with_behaviour(self, **changes: Any) -> "Context":
        """The same call, with other settings for one search: a fallback, or a shell's program."""
        return replace(self, behaviour=replace(self.behaviour, **changes))

    def resolve(self, typed: str | None, cwd: str | None = None) -> str:
        return self.roots.resolve(typed or ".", cwd)

    def area(self, *paths: str, cwd: str | None = None, **filters: Any) -> Area:
        """The tool's scope over `paths`; `filters` are the other fields of `Area`."""
        return Area(cwd or self.cwd, paths, self.behaviour.effective_scope, **filters)

    def grep(self, pattern: Pattern, area: Area, unit: Unit = Unit.LINE) -> Selection[LineSearch]:
        """Search with the tool's backend and case, in its order. A failure is on the source."""
        pattern, matcher = self._cased(pattern), self.behaviour.matcher
        if caveat := matcher.caveat(pattern):
            self.flags.append(Flag(FlagKind.STAND_IN, caveat))
        backend = self.behaviour.describe(pattern)
        inventory = self._inventory(area, EntryKinds.FILES)
        search = LineSearch(matcher, backend, inventory, self.runner, pattern, unit)
        search.line_base = self.behaviour.line_base
        return self._ordered(search)

    def first_lines(self, pattern: Pattern, area: Area) -> Iterator[MatchedLine]:
        """A grep's lines in path order, for a preview, if that is quicker than the grep itself."""
        pattern, matcher = self._cased(pattern), self.behaviour.matcher
        inventory = self._inventory(area, EntryKinds.FILES)
        if NarrowingSearch(matcher, pattern, inventory, self.runner).is_likely_quick:
            return iter(())
        return matcher.first_lines(pattern, inventory, self.runner) or iter(())

    def files(self, area: Area, kinds: EntryKinds = EntryKinds.FILES) -> Selection[FileList]:
        """List the area's entries, in the tool's order."""
        backend = replace(self.behaviour.describe(), dialect="glob")
        inventory = self._inventory(
            replace(area, globs=tuple(map(self.cased_glob, area.globs))), kinds
        )
        return self._ordered(FileList(self.behaviour.matcher, backend, inventory, self.runner))

    def cased_glob(self, glob: str) -> str:
        """A listing's pattern, spelled so that it obeys the tool's case."""
        return either_case(glob) if self.behaviour.case.ignored_in(glob) else glob

    def read(
        self, path: str, convert: Callable[[bytes], bytes] | None = None
    ) -> Selection[FileLines]:
        """A file's lines, split at LF. `convert` first rewrites its bytes, to decode them."""
        shown = self.roots.display(path := self.resolve(path))
        with opened(path, shown):
            data = convert(read_whole(path, shown)) if convert else None
        return self.add(FileLines(self.roots, PagedFile(path, shown, data), self.cancel))

    def add(self, source: S, order: Sequence[str] | None = None) -> Selection[S]:
        """Enter a source in the ledger, and select all of its results."""
        self.sources.append(source)
        return select_all(source, self.cancel, order)

    def spill(self, text: Text, name: str) -> str:
        """Save what did not fit under a relative `name`, and give the file's path."""
        path = self.conversation.spill(plain_text(text), name)
        if self.conversation.spill_folder:
            self.spills.append(path)
        return path

    def _ordered(self, source: A) -> Selection[A]:
        order = self.behaviour.order
        source.order_varies = order is Order.THREADS and len(source.reached) > 1
        if order.key is path_key:
            return self.add(source, source.in_path_order(source.reached))
        paths = source.in_walk_order() if order.can_tie else list(source.reached)
        return self.add(source, sorted(paths, key=order.key) if order.key else paths)

    def _cased(self, pattern: Pattern) -> Pattern:
        if len(checked_name(pattern.text, "a pattern")) > MAX_PATTERN_LENGTH:
            message = f"the pattern is over the limit of {MAX_PATTERN_LENGTH:,} characters"
            raise GrepglassError(ErrorKind.LIMIT, message)
        ignore_case = pattern.ignore_case or self.behaviour.case.ignored_in(pattern.text)
        return replace(pattern, ignore_case=ignore_case)

    def _inventory(self, area: Area, kinds: EntryKinds) -> FileInventory:
        types = self.behaviour.matcher.file_types(self.runner) if area.types else None
        return FileInventory(self.roots, area, self.cancel, kinds, types, self.runner.memo)
