"""The plugin that gives OpenCode 1 our tools. It adds the session's id to each call, since OpenCode 1 sends none."""

import json
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings

REMOTE_PATH = "~/.config/opencode/plugins/sessionsite.js"
HEADING = "// Written by Sessionsite. `sessionsite tools off` removes it."
BODY = """
import { readFileSync } from "node:fs"

export const Sessionsite = async ({ serverUrl }) => {
  // OpenCode imports this file only once, and the two lines above can change while it runs.
  const text = readFileSync(new URL(import.meta.url), "utf8")
  const [url, secrets] = ["url", "secrets"].map(name => JSON.parse(text.match(`// ${name} = (.*)`)[1]))
  const secret = secrets[serverUrl?.port] ?? secrets.any
  if (!secret) return {}
  return {
    config: async config => {
      const headers = { Authorization: `Bearer ${secret}` }
      config.mcp = { ...config.mcp, site: { type: "remote", url, oauth: false, timeout: 120000, headers } }
    },
    "tool.execute.before": async (input, output) => {
      if (input.tool.startsWith("site_")) output.args._caller = input.sessionID
    },
    // A model that saw the stamp in its earlier calls would start to copy it.
    "experimental.chat.messages.transform": async (_, output) => {
      for (const message of output.messages)
        for (const part of message.parts) if (part.type === "tool") delete part.state.input?._caller
    },
  }
}
"""


def path() -> Path:
    return settings.OPENCODE_FOLDER / "plugins" / "sessionsite.js"


def secret_key(url: str) -> str:
    """Every server of this user reads the same file, and picks its own secret by its port."""
    return str(urlsplit(url).port or "")


def text(url: str, secrets: dict[str, str]) -> str:
    return f"{HEADING}\n// url = {json.dumps(url)}\n// secrets = {json.dumps(secrets)}\n{BODY}"


def remote_text(url: str, secret: str) -> str:
    return text(url, {"any": secret})


def current() -> str:
    with suppress(FileNotFoundError):
        return path().read_text(encoding="utf-8")
    return ""


def secrets() -> dict[str, str]:
    return dict(re.findall(r'"(\d*)": "(ss_[\w-]+)"', current()))


def write(url: str, secrets: dict[str, str]) -> bool:
    if current() == text(url, secrets):
        return False
    path().parent.mkdir(parents=True, exist_ok=True)
    path().touch(0o600)
    path().write_text(text(url, secrets), encoding="utf-8")
    return True


def remove() -> bool:
    if ours := current().startswith(HEADING):
        path().unlink()
    return ours
