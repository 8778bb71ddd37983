"""Records of Claude Code's logs."""

from support.logs import CWD, iso

ID = "11111111-2222-3333-4444-555555555555"


def turn(kind, content, second=0, **fields):
    head = {"type": kind, "sessionId": ID, "cwd": CWD, "version": "2.1.0", "gitBranch": "fix"}
    message = {"content": content, "model": "claude-x"}
    return {
        **head,
        "uuid": f"{kind}{second}",
        "timestamp": iso(second),
        "message": message,
    } | fields


def call(second, tool, args, text, details=None, failed=False, **fields):
    result = {"type": "tool_result", "tool_use_id": f"t{second}", "content": text}
    request = {"type": "tool_use", "id": f"t{second}", "name": tool, "input": args}
    return [
        turn("assistant", [request], second, **fields),
        turn("user", [result | {"is_error": failed}], second, toolUseResult=details, **fields),
    ]


def with_usage(record, request, **tokens):
    return record | {"message": record["message"] | {"id": request, "usage": tokens}}


def attachment(kind, **fields):
    return {"type": "attachment", "attachment": {"type": kind, **fields}}


def system(subtype, second=0, **fields):
    head = {"type": "system", "subtype": subtype, "uuid": f"system{second}"}
    return head | {"timestamp": iso(second), **fields}
