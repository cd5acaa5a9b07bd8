"""Lines in the form of Claude Code's transcripts, for tests of files that the real program would not write."""

import json
import uuid
from datetime import UTC, datetime, timedelta
from itertools import count

MODEL = "claude-opus-5-6"
SECONDS = count()
START = datetime.now(UTC) - timedelta(days=1)


def line(kind, **fields):
    at = (START + timedelta(seconds=next(SECONDS))).isoformat()
    common = {"type": kind, "uuid": str(uuid.uuid4()), "timestamp": at, "cwd": "/code/shop", "gitBranch": "main"}
    return json.dumps(common | fields).encode() + b"\n"


def prompt(text, **fields):
    return line("user", message={"role": "user", "content": text}, **{"origin": {"kind": "human"}} | fields)


def reply(*blocks, id=None, output=100, stop="end_turn"):
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    usage = {"input_tokens": 1000, "output_tokens": output, "cache_read_input_tokens": 20}
    message = {"id": id or f"msg_{uuid.uuid4().hex}", "model": MODEL, "content": content, "usage": usage}
    return line("assistant", message=message | {"stop_reason": stop})


def use(id, tool, **arguments):
    return reply({"type": "tool_use", "id": id, "name": tool, "input": arguments}, stop="tool_use")


def result(id, text, **structured):
    content = [{"type": "tool_result", "tool_use_id": id, "content": text}]
    return line("user", message={"role": "user", "content": content}, toolUseResult=structured)


def append(folder, session, *lines):
    file = folder / "projects" / "-code-shop" / f"{session}.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("ab") as opened:
        opened.writelines(lines)
    return file
