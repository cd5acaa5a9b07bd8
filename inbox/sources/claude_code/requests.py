"""What a hook's call asks of a person, and how a decision is worded for Claude Code."""

import json
from typing import Any

from inbox.events import Option, Question, RequestSeen
from inbox.sources import mcp_forms
from inbox.sources.claude_code import tool_calls
from inbox.sources.claude_code.folder import Json
from inbox.sources.claude_code.tool_calls import PLAN_TOOL, QUESTION_TOOL, text
from inbox.sources.interface import Decision

FORM_EVENT = "Elicitation"
# What `request_event` raises for a payload of another shape.
NOT_AS_EXPECTED = (ValueError, TypeError, LookupError, AttributeError)
# The terminal offers this beside a plan, though the hook is given no suggestion.
ACCEPT_EDITS = {"type": "setMode", "mode": "acceptEdits", "destination": "session"}
DESTINATIONS = {
    "session": "until this session ends",
    "localSettings": "in this project, saved in .claude/settings.local.json",
    "projectSettings": "for everyone on this project, saved in .claude/settings.json",
    "userSettings": "in every project, saved in your settings.json",
}
MODES = {"acceptEdits": "every edit in its folders, and commands on files there such as touch, mv and rm"}


def request_event(payload: Json, session_directory: str, **identity: Any) -> RequestSeen:
    if payload.get("hook_event_name") == FORM_EVENT:
        title = f"The MCP server “{text(payload, 'mcp_server_name')}” asks"
        questions = mcp_forms.questions(payload.get("requested_schema") or {}, text(payload, "url"))
        return RequestSeen(
            kind="question", title=title, message=text(payload, "message"), questions=questions, **identity
        )
    tool = payload["tool_name"]
    arguments = payload["tool_input"]
    if tool == QUESTION_TOOL:
        extra = {name: value for name, value in arguments.items() if name != "questions"}
        return RequestSeen(
            kind="question", questions=list(map(question, arguments["questions"])), extra=extra, **identity
        )
    # A command runs where the last one left its shell.
    directory = text(payload, "cwd") or session_directory
    return RequestSeen(
        kind="permission",
        action=tool,
        input=arguments,
        description=tool_calls.describe_request(tool, arguments, directory),
        directory="" if directory == session_directory else directory,
        always=[phrase for suggestion in suggestions(payload) for phrase in phrases(suggestion)],
        **identity,
    )


def question(asked: Json) -> Question:
    options = [
        Option(label=each["label"], description="\n".join(filter(None, map(each.get, ("description", "preview")))))
        for each in asked.get("options", [])
    ]
    known = ("question", "header", "options", "multiSelect")
    return Question(
        text=asked["question"],
        title=text(asked, "header"),
        type="multiselect" if asked.get("multiSelect") else "string",
        options=options,
        extra={name: value for name, value in asked.items() if name not in known},
    )


def suggestions(payload: Json) -> list[Json]:
    """What Always would save."""
    return payload.get("permission_suggestions") or ([ACCEPT_EDITS] if payload["tool_name"] == PLAN_TOOL else [])


def phrases(suggestion: Json) -> list[str]:
    """A suggestion may reach far beyond its call: for `touch`, it allows every edit."""
    reach = DESTINATIONS.get(suggestion.get("destination", ""))
    match suggestion:
        case {"type": "addRules", "behavior": "allow", "rules": list(rules)} if reach:
            return [f"{rule_text(rule)}, {reach}" for rule in rules]
        case {"type": "addDirectories", "directories": list(directories)} if reach:
            return [f"access to {directory}, {reach}" for directory in directories]
        case {"type": "setMode", "mode": str(mode)} if reach:
            return [f"{MODES.get(mode, f'all that the mode {mode} allows')}, {reach}"]
    return [json.dumps(suggestion, ensure_ascii=False)]


def rule_text(rule: Json) -> str:
    tool = rule["toolName"]
    return f"{tool}({rule['ruleContent']})" if rule.get("ruleContent") else f"every use of {tool}"


def permission_reply(**decision: Any) -> Json:
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}


def form_reply(**fields: Any) -> Json:
    return {"hookSpecificOutput": {"hookEventName": FORM_EVENT, **fields}}


def stop_reply(payload: Json) -> Json:
    is_form = payload.get("hook_event_name") == FORM_EVENT
    return form_reply(action="cancel") if is_form else permission_reply(behavior="deny", interrupt=True)


def reply(payload: Json, decision: Decision) -> Json:
    if decision.action == "deny_and_stop":
        return stop_reply(payload)
    if payload.get("hook_event_name") == FORM_EVENT:
        if decision.action == "dismiss":
            return form_reply(action="decline")
        return form_reply(action="accept", content=mcp_forms.content(decision.questions, decision.answers))
    if decision.action in ("deny", "dismiss"):
        return permission_reply(behavior="deny", message=decision.text)
    allowed: Json = {"behavior": "allow"}
    if decision.action == "answer":
        pairs = zip(decision.questions, decision.answers, strict=True)
        answers = {asked.text: ", ".join(values) for asked, values in pairs if values}
        allowed["updatedInput"] = payload["tool_input"] | {"answers": answers}
    elif payload["tool_name"] == PLAN_TOOL:
        # Claude Code ignores an approval of a plan that does not repeat it.
        allowed["updatedInput"] = payload["tool_input"]
    if decision.action == "always":
        allowed["updatedPermissions"] = suggestions(payload)
    return permission_reply(**allowed)


def is_consent(reply: Json) -> bool:
    output = reply.get("hookSpecificOutput", {})
    return output.get("action") == "accept" or output.get("decision", {}).get("behavior") == "allow"
