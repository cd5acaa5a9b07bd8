"""What both versions of OpenCode share as kinds."""

from functools import lru_cache
from typing import Any

from inbox.calls import FileChange
from inbox.sources.kind import Address, Flag, GuardedFiles, ServerKind, UnknownCaller
from inbox.sources.opencode import tool_calls
from inbox.sources.opencode.client import Client

PROBE_SECONDS = 3


@lru_cache(64)
def client_for(address: Address) -> Client:
    return Client(*address)


def checked_caller(session_id: object, advice: str) -> str:
    if not isinstance(session_id, str) or not session_id:
        raise UnknownCaller(advice)
    return session_id


class OpenCodeKind(ServerKind):
    family = "opencode"
    flag = Flag("opencode", password_setting="OPENCODE_PASSWORD", username_setting="OPENCODE_USERNAME")
    missing_advice = (
        "No OpenCode is followed; start OpenCode 2, or `opencode --port 4096` for 1.x, while the site runs."
    )
    subagent_advice = (
        "When you use the built-in subagent (or task) tool, OMIT its sessionID (or task_id) field, unless you are "
        "continuing a child whose id you were given. "
    )
    network_call = (Client, "request")
    guarded = GuardedFiles(
        file_names=frozenset({"opencode.json", "opencode.jsonc"}),
        folder_names=frozenset({".opencode"}),
        folder_settings=frozenset({"OPENCODE_FOLDER"}),
        worktree_folders=frozenset({".local/share/opencode/worktree"}),
    )
    # Each version answers the other's route with a web page. The version number cannot tell them apart, since a
    # build may call itself 0.0.0-dev.
    identifying_route: str

    def files_of_stored_call(
        self, tool: str, arguments: dict[str, Any], files: list[FileChange], output: str
    ) -> list[FileChange]:
        return tool_calls.stored_files(tool, arguments, files, output)

    def version_at(self, address: Address) -> str | None:
        match client_for(address).call("GET", self.identifying_route, timeout=PROBE_SECONDS):
            case {"version": str(version)}:
                return version
        return None
