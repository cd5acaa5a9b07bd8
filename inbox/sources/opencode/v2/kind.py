import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from inbox.lib import addresses
from inbox.sources.kind import Address, Candidate, StartHint
from inbox.sources.opencode.kind import OpenCodeKind, checked_caller, client_for
from inbox.sources.opencode.v2.source import OpenCode2


class ServiceFile(BaseModel):
    url: str
    password: str = ""


class OpenCode2Kind(OpenCodeKind):
    key = "opencode2"
    label = "OpenCode 2"
    source_class = OpenCode2
    identifying_route = "/api/info"
    start_hint = StartHint(("opencode", "opencode service start"))
    tools_note = "OpenCode 2 gets them at once."

    def source(self, address: Address) -> OpenCode2:
        return OpenCode2(client_for(address))

    def candidates(self) -> list[Candidate]:
        # OpenCode uses the XDG folders on every platform.
        state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
        try:
            service = ServiceFile.model_validate_json((state / "opencode" / "service.json").read_bytes())
            return [Candidate(addresses.clean(service.url), service.password, is_service=True)]
        except (OSError, ValueError):
            return []

    def tool_caller(self, arguments: Mapping[str, Any], meta: Mapping[str, Any]) -> str:
        return checked_caller(meta.get("ai.opencode/sessionID"), "that its client sends no session id")
