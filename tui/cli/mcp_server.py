"""The MCP server behind `grepglass mcp`."""

import asyncio
import os
import sys
import threading
from concurrent.futures import Future
from contextlib import closing
from importlib.metadata import version

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from grepglass.search import Call, CancelToken, Engine
from grepglass.search.ask import ToolAdapter, input_schema
from grepglass.search.harnesses import SessionLog
from grepglass.search.words import printable

_INSTRUCTIONS = (
    "Read-only search of {roots}. Relative paths start at the first of these. Each reply ends by "
    "saying what it left out, and how to get the rest: heed that before you conclude that "
    "something is absent."
)
_READ_ONLY = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)


def serve(engine: Engine) -> None:
    """Answer a client on standard input and output until it hangs up."""
    title = f"MCP in {os.path.basename(engine.roots.given[0])}"
    log = SessionLog(title, engine.roots, lambda text: print(printable(text), file=sys.stderr))
    ended: Future[None] = Future()

    def run(server: Server) -> None:
        try:
            ended.set_result(asyncio.run(_over_stdio(server)))
        except BaseException as error:
            ended.set_exception(error)

    with closing(ToolAdapter(engine, log)) as adapter:
        # The SDK cannot be stopped while it waits for a line, so it runs off the main thread,
        # which a signal can then end.
        threading.Thread(target=run, args=(_server(adapter),), daemon=True).start()
        ended.result()


async def _over_stdio(server: Server) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _server(adapter: ToolAdapter) -> Server:
    tools = [
        types.Tool(
            name=tool.name,
            description=tool.description,
            input_schema=input_schema(tool),
            annotations=_READ_ONLY,
        )
        for tool in adapter.tools
    ]

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        _: ServerRequestContext, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        call, cancel = Call(params.name, params.arguments or {}), CancelToken()
        try:
            reply = await asyncio.to_thread(adapter.call, call, cancel)
        finally:
            cancel.cancel()  # If the client gave up, so does the search.
        content = types.TextContent(type="text", text=_sendable(reply.text))
        return types.CallToolResult(content=[content], is_error=reply.error is not None)

    roots = adapter.engine.roots
    instructions = _INSTRUCTIONS.format(roots=", ".join(roots.given))
    return Server(
        "grepglass",
        version=version("grepglass"),
        instructions=_sendable(" ".join([instructions, *roots.archive_notices])),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _sendable(text: str) -> str:
    """A file name that is not UTF-8 holds lone surrogates, which the SDK cannot send."""
    return text.encode("utf-8", "replace").decode()
