"""The Python client says where its sessions work."""


def place_of(sessionsite, session):
    stored = sessionsite.api.get(f"/api/sessions/{session.id}").json()
    return stored["directory"], stored["checkout"], stored["branch"]


def test_a_child_shares_its_parents_checkout_unless_it_has_its_own(sessionsite):
    root = sessionsite.agent().session("Fix", directory="/w/vat/src", checkout="/w/vat", branch="rounding")
    apart = root.child("Apart", directory="/w/tax", checkout="/w/tax", branch="tax")

    assert place_of(sessionsite, root) == ("/w/vat/src", "/w/vat", "rounding")
    assert place_of(sessionsite, root.child("Beside")) == ("/w/vat/src", "/w/vat", "rounding")
    assert place_of(sessionsite, apart) == ("/w/tax", "/w/tax", "tax")
    assert "rounding in vat" in sessionsite.browser.get("/").text


def test_a_switch_reaches_the_session_and_its_later_children(sessionsite):
    root = sessionsite.agent().session("Fix", branch="main")
    earlier = root.child("Earlier")

    root.switched_to("vat")

    branches = [place_of(sessionsite, session)[2] for session in (root, earlier, root.child("Later"))]
    assert branches == ["vat", "main", "vat"]


def test_a_session_has_the_documented_fields_before_it_reports_any_of_them(sessionsite):
    stored = sessionsite.api.get(f"/api/sessions/{sessionsite.session('Bare').id}").json()

    assert (stored["source"], stored["branch"], stored["checkout"]) == ("push", "", "")
    assert stored["tokens"] == {"input": 0, "output": 0, "cache_read": 0, "cache_write": 0}
    assert (stored["context_tokens"], stored["context_limit"]) == (None, None)
    assert {"estimated_cost", "tree_estimated_cost"} <= set(stored)
