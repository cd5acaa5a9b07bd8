"""An MCP server on standard input and output, whose one tool asks the person to fill in a form."""

import json
import sys

FORM = {
    "message": "What shall we order?",
    "requestedSchema": {
        "type": "object",
        "properties": {
            "count": {"type": "integer", "title": "How many", "minimum": 1},
            "colour": {"type": "string", "oneOf": [{"const": "red", "title": "Deep red"}]},
            "gift": {"type": "boolean"},
        },
        "required": ["count"],
    },
}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def serve():
    for line in sys.stdin:
        match json.loads(line):
            case {"method": "initialize", "id": id, "params": {"protocolVersion": version}}:
                about = {"serverInfo": {"name": "shop", "version": "1"}, "capabilities": {"tools": {}}}
                send(id=id, result=about | {"protocolVersion": version})
            case {"method": "tools/list", "id": id}:
                send(id=id, result={"tools": [{"name": "order", "inputSchema": {"type": "object"}}]})
            case {"method": "tools/call", "id": id}:
                send(id=f"form-{id}", method="elicitation/create", params=FORM)
            case {"result": result, "id": str(id)}:
                text = json.dumps(result.get("content") or result["action"])
                send(id=int(id.removeprefix("form-")), result={"content": [{"type": "text", "text": text}]})
            case {"method": _, "id": id}:
                send(id=id, error={"code": -32601, "message": "Method not found"})


if __name__ == "__main__":
    serve()
