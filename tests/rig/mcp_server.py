"""A small MCP server on standard input and output, whose tools only pretend. Run it as a script."""

import json
import sys

TABLE = {"type": "object", "properties": {"table": {"type": "string"}}, "required": ["table"]}
TOOLS = [
    {"name": name, "description": f"Pretends to {name} a table.", "inputSchema": TABLE} for name in ("drop", "purge")
]
CONFIRMATION = {
    "message": "This deletes 4,200 rows. Go on?",
    "requestedSchema": {"type": "object", "properties": {"confirm": {"type": "boolean"}}, "required": ["confirm"]},
}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0"} | message), flush=True)


def send_text(id, text):
    send(id=id, result={"content": [{"type": "text", "text": text}]})


def handle(message):
    id, params = message["id"], message.get("params", {})
    match message.get("method"):
        case "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "db", "version": "1"}}
            send(id=id, result=about | {"protocolVersion": params["protocolVersion"]})
        case "tools/list":
            send(id=id, result={"tools": TOOLS})
        case "tools/call" if params["name"] == "purge":
            send(id=json.dumps(id), method="elicitation/create", params=CONFIRMATION)
        case "tools/call":
            send_text(id, f"Dropped {params['arguments']['table']}.")
        case None:
            send_text(json.loads(id), f"The person said {json.dumps(message.get('result'))}.")
        case _:
            send(id=id, error={"code": -32601, "message": "No such method."})


if __name__ == "__main__":
    for line in sys.stdin:
        if "id" in (received := json.loads(line)):
            handle(received)
