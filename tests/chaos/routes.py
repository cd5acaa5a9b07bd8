"""Every route of OpenCode that Sessionsite calls, so that a run can say on which of them it failed a call."""

import re

ID = re.compile(r"/(ses|msg|per|que|frm|psv|sh)_[^/]+|(?<=/api/agent)/[^/]+")

KNOWN = {
    1: """
        GET /api/info, GET /global/health, GET /global/event, GET /experimental/session, GET /permission,
        GET /question, GET /session/status, GET /session/*, GET /session/*/message, GET /session/*/message/*,
        GET /session/*/children, GET /agent, GET /config/providers, POST /session, POST /session/*/prompt_async,
        POST /session/*/message, POST /session/*/abort, POST /permission/*/reply, POST /question/*/reply,
        POST /question/*/reject
    """,
    2: """
        GET /api/info, GET /api/event, GET /api/project, GET /api/debug/location, GET /api/session,
        GET /api/session/active, GET /api/permission/request, GET /api/form, GET /api/session/*,
        GET /api/session/*/message, GET /api/session/*/message/*, GET /api/agent, GET /api/agent/*, GET /api/model,
        POST /api/session, POST /api/session/*/prompt, POST /api/session/*/synthetic, POST /api/session/*/interrupt,
        POST /api/session/*/permission/*/reply, POST /api/session/*/form/*/reply, DELETE /api/session/*/form/*,
        DELETE /api/session/*/inbox/*, GET /api/permission/saved, DELETE /api/permission/saved/*, GET /api/mcp,
        PUT /api/experimental/mcp/site, POST /api/experimental/mcp/site/connect, DELETE /api/experimental/mcp/site,
        PATCH /api/session/*, GET /api/shell, GET /api/shell/*/output, DELETE /api/shell/*
    """,
}


def known(major):
    return {route.strip() for route in KNOWN[major].split(",")}


def route_of(line):
    """A request's method and path, with a star for each id."""
    return ID.sub("/*", line.partition("?")[0])
