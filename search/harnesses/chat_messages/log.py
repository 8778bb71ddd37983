"""A plain list of OpenAI or Anthropic messages, as anyone's own agent might save it."""

from collections.abc import Iterable, Iterator

from grepglass.search.harnesses.log_registry import tool_names_of
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.chat import add_chat_message, has_tool_call
from grepglass.search.logs.fields import Record, mappings, string, timestamp
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import LogFormat


class ChatMessagesLog(LogFormat):
    """A file is one list of messages, or holds objects that each have such a list."""

    name = "messages"
    is_generic = True

    def recognises(self, file: LogFile) -> bool:
        return any(
            has_tool_call(message)
            for record in file.head
            for message in _messages_in(record) or [record]
        )

    def list_sessions(self, file: LogFile) -> Iterator[SessionBuilder]:
        if not _messages_in(file.first):
            yield from super().list_sessions(file)
            return
        for session_id, conversation in _conversations(file, SessionBuilder()):
            builder = SessionBuilder(session_id, head_only=True)
            _add_conversation(builder, conversation)
            yield builder

    def read(self, file: LogFile, builder: SessionBuilder) -> None:
        builder.tool_names = tool_names_of(self.name)
        if not _messages_in(file.first):
            _add_messages(builder, builder.records(file))
            return
        for session_id, conversation in _conversations(file, builder):
            if session_id == builder.id:
                _add_conversation(builder, conversation)
                return


def _messages_in(record: Record) -> list[Record]:
    """Give the messages of a request's body, or nothing if the record is not such a body."""
    return mappings(record, "messages") or mappings(record, "input")


def _conversations(file: LogFile, builder: SessionBuilder) -> Iterator[tuple[str, Record]]:
    """Yield each conversation with its id: the file's name, and a number if there are several."""
    has_several = len(file.head) > 1
    for number, conversation in enumerate(builder.records(file), 1):
        yield f"{file.stem}-{number}" if has_several else file.stem, conversation


def _add_conversation(builder: SessionBuilder, conversation: Record) -> None:
    builder.model = string(conversation, "model")
    builder.cwd = string(conversation, "cwd")
    _add_messages(builder, builder.keep_valid(_messages_in(conversation)))


def _add_messages(builder: SessionBuilder, messages: Iterable[Record]) -> None:
    for message in messages:
        add_chat_message(builder, message, timestamp(message, "timestamp"))


LOG_FORMAT = ChatMessagesLog()
