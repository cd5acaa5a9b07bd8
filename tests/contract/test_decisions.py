"""What each decision does to the agent, and what is recorded of it."""

from tests.rig.wait import until


def decided(site, item, action, **fields):
    response = site.decide(item, action, **fields)
    assert response.status_code == 200, response.text
    return response.json()


def record(site, item):
    found = site.item(item)
    return found["state"], found["decided_by"], found["cause_id"]


def test_deny_lets_the_agent_go_on_and_deny_and_stop_ends_only_its_session(agent, site):
    steps = [agent.shell(f"touch {name}") for name in "abc"]
    root = agent.start("Root", agent.delegate("Child", *steps, {"say": "never"}), {"say": "carried on"})
    child = agent.find("Child")

    denied = decided(site, site.wait_inbox()[0], "deny", text="Use the fixture instead")
    assert (denied["state"], denied["reason"]) == ("denied", "Use the fixture instead")
    [second] = site.wait_inbox()
    assert "Use the fixture instead" in agent.shown(child)
    late = site.decide(denied, "allow")
    assert (late.status_code, late.json()["detail"]) == (409, "Too late. Denied by owner: Use the fixture instead.")

    decided(site, second, "deny")
    [third] = site.wait_inbox()
    assert agent.denial_text in agent.shown(child)

    assert decided(site, third, "deny_and_stop")["state"] == "denied"
    until(lambda: site.session(root)["last_words"] == "carried on")
    site.wait_state(child, "stopped")
    assert len(agent.turns(child)) == 3
    assert not any((agent.directory / name).exists() for name in "abc")


def test_commands_and_edits_are_described_and_each_way_to_allow_reaches_as_far_as_it_says(agent, site):
    commands = [f"touch {name}" for name in "abbcd"]
    edits = [agent.edit("src/cart.py", "sum", "max"), agent.edit("src/cart.py", "max", "min")]
    root = agent.start("Root", *map(agent.shell, commands), *edits)

    for command, action in {"touch a": "allow", "touch b": "allow_call", "touch c": "always"}.items():
        item = until(lambda command=command: [item for item in site.wait_inbox() if item["summary"] == command])[0]
        assert item["detail"]["description"]["command"] == command
        assert decided(site, item, action)["state"] == "allowed"

    [edit] = site.wait_inbox()
    [file] = edit["detail"]["description"]["files"]
    assert (file["path"], file["change"]) == ("src/cart.py", "modified")
    assert "return max(prices)" in file["diff"]
    if agent.can_grant_edits:
        decided(site, edit, "allow_edits")
    else:
        refused = site.decide(edit, "allow_edits")
        assert refused.status_code == 422 and "allow_call" in refused.json()["detail"]
        decided(site, edit, "allow")
        decided(site, site.wait_inbox()[0], "allow")

    agent.finish(root)
    assert all((agent.directory / name).exists() for name in "abcd")
    assert "return min(prices)" in (agent.directory / "src/cart.py").read_text()
    until(lambda: [call["command"] for call in site.tool_calls(root)] == [*commands, None, None])
    assert [hit["text"] for hit in site.get("/api/search", q='"touch d"')["items"]].count("touch d") == 1


def test_a_request_is_settled_here_or_in_the_agents_own_interface_or_dismissed(agent, site):
    both = agent.ask(("Which?", ["Left", "Right"], False), ("And?", ["A", "B"], True))
    there, last = (agent.ask((text, ["Yes", "No"], False)) for text in ("There?", "Last?"))
    root = agent.start("Root", agent.shell("touch a"), both, there, last)

    [item] = site.wait_inbox()
    agent.settle()
    until(lambda: record(site, item) == ("allowed", agent.name, None))
    assert site.decide(item, "deny").status_code == 409

    [item] = site.wait_inbox()
    assert site.decide(item, "allow").status_code == 422
    assert site.decide(item, "answer", answers=[["Left", "Right"], []]).status_code == 422
    decided(site, item, "answer", answers=[[" Left "], ["A", "my own"]])

    [item] = site.wait_inbox()
    assert agent.answer_text("Left") in agent.shown(root)
    assert agent.answer_text("A", "my own") in agent.shown(root)
    agent.settle("No")
    assert site.decide(item, "answer", text="Yes").status_code == 409
    until(lambda: record(site, item) == ("answered", agent.name, None))

    assert decided(site, site.wait_inbox()[0], "dismiss")["state"] == "dismissed"
    agent.finish(root)
    assert agent.pending() == []
    if agent.dismissal_text:
        assert agent.dismissal_text in agent.shown(root)
    else:
        assert len(agent.turns(root)) == 4
