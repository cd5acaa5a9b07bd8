"""An OpenAI-compatible chat server that plays the script found in the prompt.

It lets a real OpenCode run real tools, subagents, permissions and questions with no model and no network.
A prompt carries `SCRIPT <JSON list of steps>`. Each model turn plays the next step, and turns past the end say "done".

A step may hold, in the order in which they are played:
  hold   a name: wait, before answering, until `model.release(name)`
  sleep  seconds to wait
  fail   an HTTP status to answer with, instead of the rest
  think  reasoning to stream
  say    text to stream
  drip   seconds between the words of `say`
  pause  a name: wait as `hold` does, with the text streamed but not ended
  calls  [{"tool": name, "args": {...}, "id": optional call id}, ...], run in parallel
  then   a step whose `think` and `say` are streamed after the calls, in the same turn

The step `{"again": n}` goes back to step n (from 0), so its script never ends.

In an argument, `{{REGEX}}` becomes group 1 of the last match in the conversation outside scripts,
so a step can use an id that an earlier message or tool result gave.
An argument that is `ITSELF` becomes the whole script, so that agents can pass one on for ever.
"""

import json
import re
import threading
import time
import uuid
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MARK = "SCRIPT "
ITSELF = "<this script>"
DONE = {"say": "done"}
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}


def script(*steps, label=""):
    """A prompt that plays these steps."""
    return f"{label} {MARK}{json.dumps(steps)}".strip()


def call(tool, **args):
    """A step that makes one tool call."""
    return {"calls": [{"tool": tool, "args": args}]}


def together(*steps):
    """One step that makes the calls of all these steps in parallel."""
    return {"calls": [item for step in steps for item in step["calls"]]}


def text_of(message):
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text", "") for part in content)


def step_at(steps, turn):
    for index, step in enumerate(steps[: turn + 1]):
        if "again" in step:
            loop = steps[step["again"] : index]
            return loop[(turn - index) % len(loop)]
    return steps[turn] if turn < len(steps) else DONE


def next_step(messages):
    turn = 0
    for message in reversed(messages):
        turn += message["role"] == "assistant"
        if message["role"] == "user" and MARK + "[" in (text := text_of(message)):
            try:
                steps, _ = json.JSONDecoder().raw_decode(text, text.index(MARK + "[") + len(MARK))
            except ValueError:
                continue
            step = json.dumps(step_at(steps, turn))
            return json.loads(step.replace(f': "{ITSELF}"', f": {json.dumps(script(*steps))}"))
    return DONE


def fill(value, seen):
    if isinstance(value, dict):
        return {key: fill(item, seen) for key, item in value.items()}
    if isinstance(value, list):
        return [fill(item, seen) for item in value]
    if isinstance(value, str) and MARK not in value:
        return re.sub(r"\{\{(.+?)\}\}", lambda match: (re.findall(match[1], seen) or ["NO-MATCH"])[-1], value)
    return value


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if request.get("tools"):
            self.server.log.append((self.headers["X-Opencode-Session-Id"], request))
            step = next_step([self.server.with_script(message) for message in request["messages"]])
        else:  # OpenCode wants a title or a summary
            step = {"say": "Untitled work"}
        with suppress(ConnectionError):  # the run was interrupted
            self.play(step, request["messages"])

    def play(self, step, messages):
        if "hold" in step:
            self.server.hold(step["hold"])
        time.sleep(step.get("sleep", 0))
        if "fail" in step:
            self.begin(step["fail"], "application/json")
            self.wfile.write(b'{"error": {"message": "scripted failure"}}')
            return
        self.begin(200, "text/event-stream")
        self.chunk({"role": "assistant"})
        self.speak(step)
        if "pause" in step:
            self.server.hold(step["pause"])
        seen = "\n".join(text_of(message).partition(MARK)[0] for message in messages)
        for index, item in enumerate(step.get("calls", [])):
            function = {"name": item["tool"], "arguments": json.dumps(fill(item["args"], seen))}
            call_id = item.get("id") or f"call_{uuid.uuid4().hex[:12]}"
            self.chunk({"tool_calls": [{"index": index, "id": call_id, "type": "function", "function": function}]})
        self.speak(step.get("then", {}))
        self.chunk({}, "tool_calls" if step.get("calls") else "stop", usage=USAGE)
        self.wfile.write(b"data: [DONE]\n\n")

    def speak(self, step):
        for name, field in (("think", "reasoning_content"), ("say", "content")):
            for word in re.findall(r"\S+\s*", step.get(name, "")):
                self.chunk({field: word})
                time.sleep(step.get("drip", 0))

    def begin(self, status, content_type):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()

    def chunk(self, delta, finish=None, **extra):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        body = {"id": "scripted", "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
        self.wfile.write(f"data: {json.dumps(body | extra | {'choices': [choice]})}\n\n".encode())

    def log_message(self, *args):
        pass


class ScriptedModel(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, handler=Handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.log = deque(maxlen=2000)
        # For a prompt that must read like a person's: its whole text, and the script that it stands for.
        self.scripts = {}
        self._gates = {}
        self._held = []
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def with_script(self, message):
        known = self.scripts.get(text_of(message))
        return message | {"content": known} if known else message

    def requests(self, session):
        """The request bodies of this session's turns, oldest first."""
        return [request for sender, request in list(self.log) if sender == session]

    def shown(self, session):
        """What this session's model read on its latest turn: prompts and tool results, without scripts.

        Scripts are left out so that finding a text here proves that it was delivered.
        """
        messages = [message for request in self.requests(session)[-1:] for message in request["messages"]]
        texts = [text_of(message) for message in messages if message["role"] in ("user", "tool")]
        return "\n".join(text.partition(MARK + "[")[0] for text in texts)

    def tools(self, session):
        """The names of the tools that this session's model was offered on its latest turn."""
        return {tool["function"]["name"] for tool in self.requests(session)[-1]["tools"]}

    def hold(self, name):
        gate = self._gate(name)
        self._held.append(gate)
        gate.wait()

    def holding(self, name):
        """How many turns have reached the `hold` or `pause` of this name."""
        return self._held.count(self._gate(name))

    def release(self, name):
        """Let the steps held under this name go on, now and from now on."""
        self._gate(name).set()

    def reset(self):
        gates, self._gates, self._held = self._gates, {}, []
        for gate in gates.values():
            gate.set()
        self.log.clear()
        self.scripts.clear()

    def close(self):
        self.reset()
        self.shutdown()
        self.server_close()

    def _gate(self, name):
        return self._gates.setdefault(name, threading.Event())
