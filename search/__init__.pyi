from .cancel import Cancelled as Cancelled, CancelToken as CancelToken
from .engine import Engine as Engine
from .errors import ErrorKind as ErrorKind, GrepglassError as GrepglassError
from .model import (
    Call as Call,
    Cause as Cause,
    HiddenGroup as HiddenGroup,
    Reply as Reply,
    Row as Row,
)
from .pipeline.conversation import Conversation as Conversation
from .sessions.auditor import open_audit as open_audit
