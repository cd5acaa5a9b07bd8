"""The tools over MCP. Imported on first use, since the SDK doubles our start-up time."""

from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings

from inbox import limits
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
    # On 1.x our plugin overwrites this argument. Anywhere else it would be the model's own word.
    if not token.server.source.registers_tools:
        caller, advice = arguments.get("_caller"), "to run `sessionsite tools on` and restart OpenCode without --pure"
    else:
        caller, advice = dict(context.meta or {}).get("ai.opencode/sessionID"), "that its client sends no session id"
    try:
        if not isinstance(caller, str) or not caller:
            raise Refusal(f"Sessionsite cannot tell which session you are. Do not retry. Tell the user {advice}.")
        text, failed = (await catalog.call(token.server.id, storable(caller), params.name, arguments)).text, False
    except Refusal as refusal:
        text, failed = str(refusal), True
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)


manager = StreamableHTTPSessionManager(
    Server("Sessionsite", instructions=catalog.INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool),
    json_response=True,
    stateless=True,
    # The gate has checked Host and Origin, by the same rule as every page.
    security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    max_request_body_size=limits.BODY_BYTES,
)
