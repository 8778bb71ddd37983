"""Opens a logged call for the normal panes."""

from dataclasses import dataclass

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.model import Call, Reply
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.replay.reconcile import logged_reply
from grepglass.search.sessions.replay.replayer import Replayer
from grepglass.search.sessions.variants import Variant


@dataclass(frozen=True, slots=True)
class OpenedCall:
    """A logged call, ready for the normal panes."""

    engine: Engine | None
    """On the files as they were, under the call's profile; None with no tree. Do not close it."""
    variant: Variant
    call: Call
    reply: Reply
    """Its text and rows are the log's. Its groups are replay's, and None if there was none."""
    caption: str


def open_call(
    call: AuditedCall, replayer: Replayer | None, reason: str, cancel: CancelToken
) -> OpenedCall:
    """Replay a call afresh. With no `replayer`, `reason` says why there is none."""
    native, engine = call.call or Call(call.logged.tool), None
    caption = f"Call {call.number}, as logged"
    if replayer:
        try:
            files = replayer.files_at(call, cancel)
            engine = replayer.engine_for(call.variant, files)
            native = replayer.local_call(call, files)
            run = replayer.run(call, cancel)
        except GrepglassError as error:
            reason = error.message
        else:
            caption += f". {run.difference.sentence}" if run.difference else "; replay agrees."
            engine, reply = replayer.engine_for(run.variant, run.files), run.joined.reply
            return OpenedCall(engine, run.variant, reply.call, reply, caption)
    caption += f"; what it hid is unknown: {reason}."
    return OpenedCall(engine, call.variant, native, logged_reply(call, native), caption)
