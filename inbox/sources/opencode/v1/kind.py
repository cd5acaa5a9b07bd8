from collections.abc import Mapping
from typing import Any

from django.conf import settings

from inbox.sources.kind import Address, Candidate, StartHint
from inbox.sources.opencode.kind import OpenCodeKind, checked_caller, client_for
from inbox.sources.opencode.v1 import plugin
from inbox.sources.opencode.v1.source import OpenCode1


class OpenCode1Kind(OpenCodeKind):
    key = "opencode1"
    label = "OpenCode 1"
    source_class = OpenCode1
    identifying_route = "/global/health"
    start_hint = StartHint(("opencode --port 4096",), "Its terminal opens no port unless asked.")
    tools_plugin = plugin
    tools_note = "For OpenCode 1, one plugin file is written in your OpenCode folder, and it must be restarted."

    def source(self, address: Address) -> OpenCode1:
        return OpenCode1(client_for(address))

    def candidates(self) -> list[Candidate]:
        return [Candidate(settings.DISCOVER_URL)]

    def tool_caller(self, arguments: Mapping[str, Any], meta: Mapping[str, Any]) -> str:
        """Our plugin overwrites this argument, so the model cannot choose it."""
        advice = "to run `sessionsite tools on` and restart OpenCode without --pure"
        return checked_caller(arguments.get("_caller"), advice)
