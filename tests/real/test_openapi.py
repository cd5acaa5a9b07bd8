"""Schemathesis calls a served site with whatever its OpenAPI document allows, and with what it does not."""

import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from inbox.talk.catalog import TOOLS
from sessionsite.client import Agent

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


def test_no_generated_call_gets_a_500_or_an_answer_outside_the_document(new_site):
    site = new_site()
    agent_token, operator_token = site.run("token", "--role", "agent", "--project", "shop"), site.run("token")
    with site.client(operator_token) as operator:
        schema = schemathesis.openapi.from_dict(operator.get("/api/openapi.json").json())
    with Agent(site.url, agent_token) as agent:
        root, peer = agent.session("Root"), agent.session("Peer")
        child = root.child("Child")
        items = [child.request_approval("bash", command="ls").id, root.request_answer("Which?", ["This"]).id]
        root.tool("ask", session=peer.id, question="Why?")
        sessions = [root.id, peer.id, child.id]
        for result in schema.get_all_operations():
            operation = result.ok()
            token = agent_token if operation.path.startswith("/api/agent/") else operator_token
            ids = items if "/inbox/" in operation.path or "/requests/" in operation.path else sessions
            exercise(operation, site.url, token, ids)


def exercise(operation, url, token, ids):
    @seed(1)
    @settings(max_examples=10, database=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(st.data(), st.sampled_from([*ids, None]), st.sampled_from([name for name in TOOLS if name != "wait"]))
    def run(mode, data, id, tool):
        case = data.draw(operation.as_strategy(generation_mode=mode))
        path = case.path_parameters or {}
        # Nothing may wait: not a poll, the `wait` tool, or a tool whose caller has yet to be announced.
        if "wait" in (case.query or {}):
            case.query["wait"] = 0
        if "tool" in path:
            path.update(id=id or ids[0], tool=tool)
        elif id and "id" in path:
            path["id"] = id
        case.call_and_validate(base_url=url, headers={"Authorization": f"Bearer {token}"}, checks=CHECKS, timeout=10)

    run(GenerationMode.POSITIVE)
    if operation.body or operation.query:
        run(GenerationMode.NEGATIVE)
