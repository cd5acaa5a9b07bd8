"""Plays the steps of `tests/rig/model.py` through the Anthropic Messages API."""

import json
import re
import time
import uuid
from contextlib import suppress

from tests.rig.model import MARK, Handler, fill, next_step

TITLE = re.compile(rf"([^\n>]+) {MARK}\[")


def text_in(content, *, results=True):
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text") or text_in((results and block.get("content")) or "") for block in content)


def from_last_script(content):
    """Prompts with no reply between them are merged into one message, of which the last counts."""
    scripts = [] if isinstance(content, str) else [block for block in content if MARK in block.get("text", "")]
    return text_in(scripts[-1:] or content, results=False)


def without_scripts(content):
    if isinstance(content, str):
        return content.partition(f"{MARK}[")[0]
    return "\n".join(without_scripts(block.get("text") or block.get("content") or "") for block in content)


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:12]}"


class MessagesHandler(Handler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "count_tokens" in self.path:
            self.begin(404, "application/json")
            return
        messages = request["messages"]
        said = [{"role": each["role"], "content": from_last_script(each["content"])} for each in messages]
        if request.get("tools"):
            # What is sent in mid-run reaches the model in a system message.
            roles = {"assistant": "assistant"}
            read = [
                {"role": roles.get(each["role"], "user"), "content": without_scripts(each["content"])}
                for each in messages
            ]
            self.server.log.append((self.session_id(), request | {"messages": read}))
            step = next_step(said)
        else:
            label = TITLE.search(said[-1]["content"])
            step = {"say": json.dumps({"title": label[1] if label else "Untitled work"})}
        with suppress(ConnectionError):  # the run was interrupted
            self.play(step, request)

    def session_id(self):
        ids = (self.headers[f"x-claude-code-{name}-id"] for name in ("session", "agent"))
        return ":".join(filter(None, ids))

    def play(self, step, request):
        if "hold" in step:
            self.server.hold(step["hold"])
        time.sleep(step.get("sleep", 0))
        if "fail" in step:
            super().play({"fail": step["fail"]}, [])
            return
        self.begin(200, "text/event-stream")
        usage = {"input_tokens": 1000, "output_tokens": 1}
        message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": request["model"]}
        self.send("message_start", message=message | {"content": [], "usage": usage})
        self.index = 0
        if "think" in step:
            thinking = {"type": "thinking_delta", "thinking": step["think"]}
            self.block({"type": "thinking", "thinking": ""}, thinking, {"type": "signature_delta", "signature": "rig"})
        # Claude Code would ask again after an empty reply.
        if words := step.get("say", "" if "calls" in step else "done"):
            self.block({"type": "text", "text": ""}, {"type": "text_delta", "text": words})
        if "pause" in step:
            self.server.hold(step["pause"])
            # A block's line is written as it ends, so only a later one can hold the reply's final usage.
            self.block({"type": "text", "text": ""}, {"type": "text_delta", "text": "That is all."})
        seen = "\n".join(without_scripts(message["content"]) for message in request["messages"])
        for item in step.get("calls", []):
            use = {"type": "tool_use", "id": item.get("id") or new_id("toolu"), "name": item["tool"], "input": {}}
            self.block(use, {"type": "input_json_delta", "partial_json": json.dumps(fill(item["args"], seen))})
        reason = "tool_use" if step.get("calls") else "end_turn"
        self.send("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": 100})
        self.send("message_stop")

    def block(self, start, *deltas):
        self.send("content_block_start", index=self.index, content_block=start)
        for delta in deltas:
            self.send("content_block_delta", index=self.index, delta=delta)
        self.send("content_block_stop", index=self.index)
        self.index += 1

    def send(self, kind, **body):
        self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **body})}\n\n".encode())

    def end_headers(self):
        self.send_header("request-id", new_id("req"))
        super().end_headers()
