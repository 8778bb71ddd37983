"""Makes a logged call again on the files that it ran on, and compares the reply with the log.

A reply holds the walk of the whole tree, so none is kept; opening a call replays it once more.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.logs.folders import is_windows_path
from grepglass.search.logs.session import Session
from grepglass.search.model import Call, Cause, Failure, FlagKind, Reply, Row, Rule, Unit
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.pipeline.file_lines import READER
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.replay.comparison import Comparer
from grepglass.search.sessions.replay.differences import Difference, DifferenceFinder, Reason
from grepglass.search.sessions.replay.hidden_groups import RowKey
from grepglass.search.sessions.replay.hidden_lines import HiddenLine, hidden_lines_of
from grepglass.search.sessions.replay.lines import LineChecker
from grepglass.search.sessions.replay.plain_reads import check_read
from grepglass.search.sessions.replay.reconcile import Reconciled, reconcile
from grepglass.search.sessions.trees.errors import MachineError
from grepglass.search.sessions.trees.files import FilesAtCall, SessionTree, places_of
from grepglass.search.sessions.trees.logged_lines import Quoting, is_masked
from grepglass.search.sessions.variants import Variant
from grepglass.search.shell.steps import without_other_work

_REFUSALS = (ErrorKind.NOT_REPLAYED, ErrorKind.OUTSIDE_ROOTS)


@dataclass(frozen=True, slots=True)
class ReplaySummary:
    """The few facts that are kept of a replay."""

    variant: Variant
    refusal: str | None = None
    """Why the call could not be replayed. All else is then empty."""
    unit: Unit = Unit.LINE
    counts_a_read: bool = False
    """The counts are of a file's lines, and not of matches. That can be so for `find; head`."""
    shown: int = 0
    hidden: Mapping[Cause, int] | None = None
    """Counted against the logged reply, not the replayed one."""
    error: Failure | None = None
    order_varies: bool = False
    difference: Difference | None = None
    rows: tuple[Row, ...] | None = None
    """What the reply showed, where the log's text alone could not tell."""
    clipped: frozenset[RowKey] = frozenset()
    commit: str | None = None
    """The commit that the files were rebuilt from."""
    settings: tuple[Rule, ...] = ()
    """The harness's settings that were applied, each with its file."""
    hidden_is_exact: bool = False
    """False if `hidden` is unknown, or rests on files whose past is not known."""
    hidden_lines: Mapping[str, Sequence[HiddenLine]] = field(default_factory=dict)
    """By path, what a search matched and its reply left out. See `hidden_lines_of`."""

    changes: int | None = None
    """For a call that is not verified, the tree's `changes_for` it when it was replayed."""
    is_our_failure: bool = False
    """The refusal is about this machine, such as a full disk, and another try may work."""

    @property
    def verified(self) -> bool:
        """Whether the replay was compared with the log, and differs in nothing but order."""
        return self.refusal is None and _agrees(self.difference)


@dataclass(frozen=True, slots=True)
class ReplayRun:
    """All of one replay. It holds only as long as its files do."""

    engine: Engine
    """It remembers its searches, so it is for experiments on this call alone."""
    variant: Variant
    fresh: Reply
    """The replay's own reply."""
    joined: Reconciled
    files: FilesAtCall
    difference: Difference | None


@dataclass(frozen=True, slots=True)
class Replayer:
    """Replays the calls of one session."""

    session: Session
    variants: Sequence[Variant]
    tree: SessionTree
    is_lasting: bool
    """Whether the files must outlast the next replay. Only one thread may do without that."""
    counts_dependencies: bool = True
    """If not, a search that was neither empty nor cut is first tried without the user's installed
    dependencies. Its hidden count then leaves those out, and is not exact."""

    def files_at(self, audited: AuditedCall, cancel: CancelToken) -> FilesAtCall:
        """The files just before any call."""
        return self.tree.files_for(audited, cancel, is_lasting=self.is_lasting, with_hindsight=True)

    def run(self, audited: AuditedCall, cancel: CancelToken) -> ReplayRun:
        """Raises where the call cannot be replayed, or its reply cannot be checked."""
        _refuse_without_reply(audited)
        _refuse_other_windows_folder(audited)
        if run := self._run_without_dependencies(audited, cancel):
            return run
        run = self._run_on(self.files_at(audited, cancel), audited, cancel)
        if _agrees(run.difference) or not run.files.rests_on_later_calls:
            return run
        # The log does not say when those files changed, so it may have been after this call.
        lasts = self.is_lasting
        files = self.tree.files_for(audited, cancel, is_lasting=lasts, with_hindsight=False)
        return self._run_on(files, audited, cancel)

    def summary_from_text(self, audited: AuditedCall) -> ReplaySummary | None:
        """For a plain read that agrees with a rebuilt file, which then needs no replay."""
        tree, commit = self.tree, self.tree.commit_for(audited)
        if not (commit and (read := check_read(audited, tree, self._dialect))):
            return None
        counts = {Cause.OFFSET: read.before, Cause.CAP: read.after}
        hidden = {cause: count for cause, count in counts.items() if count}
        return ReplaySummary(
            audited.variant,
            counts_a_read=True,
            shown=read.shown,
            hidden=hidden,
            commit=commit,
            hidden_is_exact=not (hidden and tree.doubt_about(read.path, audited.number)),
        )

    def engine_for(self, variant: Variant, files: FilesAtCall) -> Engine:
        """An engine on `files`, with the session's profile and shell."""
        return files.engine.in_shell(None).using(variant.profile)

    def local_call(self, audited: AuditedCall, files: FilesAtCall) -> Call:
        """The call as it is replayed: with the paths of `files`, and without any other work."""
        if not (audited.call and audited.tool and audited.kind):
            raise GrepglassError(ErrorKind.NOT_REPLAYED, "it is not a search or a read")
        call = audited.call
        if (line := self._searching_part(audited)) and (param := audited.tool.param(Role.COMMAND)):
            call = Call(call.tool, {**call.args, param.name: line})
        return self.tree.folder.moved(
            call, audited.tool, audited.logged.cwd, files.engine.roots.cwd
        )

    def summary_of_refusal(self, audited: AuditedCall, error: GrepglassError) -> ReplaySummary:
        """For a call on which `run` raised."""
        return ReplaySummary(
            audited.variant,
            error.message,
            changes=self.tree.changes_for(audited),
            is_our_failure=isinstance(error, MachineError),
        )

    def is_outdated(self, audited: AuditedCall, summary: ReplaySummary) -> bool:
        """Whether later calls have changed our account of the files that a call was replayed on."""
        if summary.commit and summary.commit != self.tree.commit_for(audited):
            return True
        return not summary.verified and summary.changes != self.tree.changes_for(audited)

    def summary_of(self, audited: AuditedCall, replayed: ReplayRun) -> ReplaySummary:
        fresh, reply = replayed.fresh, replayed.joined.reply
        counts_a_read = audited.kind is ToolKind.READ or fresh.backend == READER
        return ReplaySummary(
            replayed.variant,
            unit=reply.unit,
            counts_a_read=counts_a_read,
            shown=reply.shown,
            hidden=reply.hidden,
            error=fresh.error,
            order_varies=any(flag.kind is FlagKind.ORDER_VARIES for flag in fresh.flags),
            difference=replayed.difference,
            rows=reply.rows if _lacks_numbers(audited, reply) else None,
            clipped=frozenset((row.path, row.line) for row in reply.rows if row.clipped),
            commit=replayed.files.commit,
            settings=replayed.engine.profile.applied,
            hidden_is_exact=_has_exact_count(audited, replayed),
            changes=None if _agrees(replayed.difference) else self.tree.changes_for(audited),
            hidden_lines={} if counts_a_read else hidden_lines_of(reply),
        )

    @property
    def _dialect(self) -> ShellDialect:
        return ShellDialect(self.session.shell or ShellDialect.BASH)

    def _searching_part(self, audited: AuditedCall) -> str | None:
        """For a command line that also does other work, the rest of it."""
        line = without_other_work(audited.command, self._dialect) if audited.command else None
        return None if line == audited.command else line

    def _run_without_dependencies(
        self, audited: AuditedCall, cancel: CancelToken
    ) -> ReplayRun | None:
        """Replay without folders such as node_modules, if that is allowed for this call.

        Counting their matches is most of the cost of a replay.
        """
        parsed = audited.parsed
        if (
            self.counts_dependencies
            or audited.found_nothing
            or parsed.says_capped
            or parsed.fills_cap
        ):
            return None
        if not (files := self.tree.files_without_dependencies(audited, cancel)):
            return None
        with suppress(GrepglassError):
            run = self._run_as(audited.variant, audited, files, cancel)
            if _agrees(run.difference) and not run.joined.reply.capped:
                return run
        return None

    def _run_on(self, files: FilesAtCall, audited: AuditedCall, cancel: CancelToken) -> ReplayRun:
        """Where the profile's variant is only assumed, the others are tried too."""
        first = self._run_with_likely_settings(audited.variant, audited, files, cancel)
        if _agrees(first.difference) or not first.variant.is_assumed or not audited.rows:
            return first  # An empty reply is too easy to agree with, to tell variants apart.
        for profile in (variant.profile for variant in self.variants):
            if profile is not first.variant.profile and profile.tool_for(first.fresh.call):
                variant = Variant(profile, "only its replay gives the logged results")
                if _agrees((rival := self._run_as(variant, audited, files, cancel)).difference):
                    return rival
        return first

    def _run_with_likely_settings(
        self, variant: Variant, audited: AuditedCall, files: FilesAtCall, cancel: CancelToken
    ) -> ReplayRun:
        """Replay with the harness's settings, or without them if that fits the log better.

        A settings file may be newer than the session, or may not have been trusted in it.
        """
        run = self._run_as(variant, audited, files, cancel)
        if _agrees(run.difference) or not run.engine.profile.applied:
            return run
        without = replace(variant, profile=replace(variant.profile, settings=None))
        plain = self._run_as(without, audited, files, cancel)
        explains_more = len(plain.joined.only_in_log) < len(run.joined.only_in_log)
        return plain if _agrees(plain.difference) or explains_more else run

    def _refuse_missing_path(self, audited: AuditedCall, fresh: Reply, files: FilesAtCall) -> None:
        """Refuse a call whose path is missing here, if it may have existed for the agent."""
        if not (fresh.error and fresh.error.kind is ErrorKind.MISSING) or audited.parsed.failed:
            return
        if audited.command and not audited.logged.cwd and not self.session.cwd:
            reason = "the log does not say which folder it ran in"
            raise GrepglassError(ErrorKind.NOT_REPLAYED, reason)
        if any(map(is_masked, audited.paths)):
            raise GrepglassError(ErrorKind.NOT_REPLAYED, "the log masks its path")
        if audited.is_empty and (path := next(filter(files.lacks_ignored, audited.paths), None)):
            raise GrepglassError(
                ErrorKind.NOT_REPLAYED, f"this tree lacks {path}, which git ignores"
            )

    def _run_as(
        self, variant: Variant, audited: AuditedCall, files: FilesAtCall, cancel: CancelToken
    ) -> ReplayRun:
        engine = self.engine_for(variant, files).assuming_unchanged()
        fresh = engine.call(self.local_call(audited, files), cancel=cancel)
        _refuse_our_own_failure(fresh)
        self._refuse_missing_path(audited, fresh, files)
        quoting = Quoting.WHOLE if audited.kind is ToolKind.READ else Quoting.UNINDENTED
        checker = LineChecker(engine.roots, quoting)
        joined = reconcile(audited, fresh, checker, cancel)
        folders = self.tree.folder, LogFolder(engine.roots.cwd)
        comparer = Comparer(audited, engine.profile.tool_for(fresh.call), folders, checker)
        if audited.logged.is_reworded:
            comparison = comparer.compare_reworded(fresh)
        elif self._searching_part(audited):
            comparison = comparer.compare_among_other_work(fresh, joined, self._dialect)
        else:
            comparison = comparer.compare(fresh, joined)
        version, is_windows = self.session.version, self.tree.folder.is_windows
        finder = DifferenceFinder(audited, fresh, files, version, is_windows)
        difference = finder.difference(comparison)
        if _hides_an_unknown_number(audited, joined, difference):
            joined = replace(joined, reply=replace(joined.reply, groups=None))
        return ReplayRun(engine, variant, fresh, joined, files, difference)


def _agrees(difference: Difference | None) -> bool:
    return difference is None or difference.reason is Reason.ORDER


def _has_exact_count(audited: AuditedCall, run: ReplayRun) -> bool:
    reply = run.joined.reply
    if reply.groups is None or not (reply.total_is_exact and _agrees(run.difference)):
        return False
    if audited.kind is ToolKind.READ and not reply.groups:
        return True
    hidden = {path for group in reply.groups for path in group.files()}
    return run.files.doubts.allow_exact_count(places_of(audited), hidden)


def _hides_an_unknown_number(
    audited: AuditedCall, joined: Reconciled, difference: Difference | None
) -> bool:
    """Whether replay's hidden counts would be wrong for the logged reply.

    They are if the agent read another text of the file, if a wrapper would be blamed for files that
    differ, or if the log masks the path of a result, which replay would then count as hidden.
    """
    has_other_files = difference is not None and difference.reason is Reason.FILES
    if has_other_files and (audited.kind is ToolKind.READ or audited.logged.wrapper):
        return True
    return any(is_masked(row.path) for row in joined.only_in_log)


def _refuse_without_reply(audited: AuditedCall) -> None:
    if audited.logged.text is None:
        raise GrepglassError(ErrorKind.NOT_REPLAYED, "the log has no reply to it")
    if audited.parsed.is_stub:
        raise GrepglassError(ErrorKind.NOT_REPLAYED, "its reply only points to an earlier one")
    output = audited.tool.unwrap(audited.text) if audited.tool and audited.tool.unwrap else None
    if output and output.unfinished:
        raise GrepglassError(ErrorKind.NOT_REPLAYED, "it had not finished when it was answered")


def _refuse_other_windows_folder(audited: AuditedCall) -> None:
    """On this machine, a path such as `C:/notes` would pass for a relative one."""
    if path := next(filter(is_windows_path, audited.paths), None):
        raise GrepglassError(ErrorKind.OUTSIDE_ROOTS, f"{path} is outside the session's folder")


def _refuse_our_own_failure(fresh: Reply) -> None:
    """What goes wrong on this machine says nothing of the agent, or of its files."""
    if fresh.error and fresh.error.kind in _REFUSALS:
        raise GrepglassError(fresh.error.kind, fresh.error.message)
    # A harness has limits too, but it refuses in its own words.
    ours = (
        (ErrorKind.BACKEND, ErrorKind.LIMIT)
        if fresh.text.startswith("grepglass:")
        else (ErrorKind.BACKEND,)
    )
    if fresh.error and fresh.error.kind in ours:
        reason = fresh.error.message.partition("\n")[0]
        # Our own limits are met on every try, but a backend may work the next time.
        failure = MachineError if fresh.error.kind is ErrorKind.BACKEND else GrepglassError
        raise failure(ErrorKind.NOT_REPLAYED, f"grepglass's own search failed: {reason}")


def _lacks_numbers(audited: AuditedCall, reply: Reply) -> bool:
    rows = audited.rows
    return rows is None or (reply.unit is Unit.LINE and any(row.line is None for row in rows))
