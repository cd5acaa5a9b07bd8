"""The tools over MCP. Imported on first use, since the SDK doubles our start-up time."""

from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings

from inbox import limits, sources
from inbox.events import storable
from inbox.models import Token
from inbox.refusals import Refusal
from inbox.talk import catalog


async def list_tools(context: ServerRequestContext, params: Any) -> types.ListToolsResult:
    tools = catalog.TOOLS.items()
    return types.ListToolsResult(
        tools=[types.Tool(name=name, description=tool.description, input_schema=tool.schema) for name, tool in tools]
    )


async def call_tool(context: ServerRequestContext, params: types.CallToolRequestParams) -> types.CallToolResult:
    assert context.request
    token: Token = context.request.scope["token"]
    assert token.server
    arguments = params.arguments or {}
    try:
        caller = token.server.program.tool_caller(arguments, dict(context.meta or {}))
        answer = await catalog.call(token.server.id, storable(caller), params.name, arguments)
        return result(answer.text)
    except sources.UnknownCaller as advice:
        text = f"Sessionsite cannot tell which session you are. Do not retry. Tell the user {advice}."
        return result(text, failed=True)
    except Refusal as refusal:
        return result(str(refusal), failed=True)


def result(text: str, failed: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)


manager = StreamableHTTPSessionManager(
    Server("Sessionsite", instructions=catalog.INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool),
    json_response=True,
    stateless=True,
    # The gate has checked Host and Origin, by the same rule as every page.
    security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    max_request_body_size=limits.BODY_BYTES,
)
