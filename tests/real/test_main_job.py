"""Nine requests, three trees, two projects: all on one page, and each cleared with one click or key."""

import pytest
from playwright.sync_api import expect

from tests.rig.model import together
from tests.rig.wait import until


def three_trees(oc):
    """In each tree the root and its child ask to run a command, and the grandchild asks a question."""
    billing = oc.project("billing")
    roots = {}
    for name, directory in (("one", oc.directory), ("two", oc.directory), ("three", billing)):
        grandchild = oc.delegate(f"Grandchild {name}", oc.question(f"Which for {name}?", f"left-{name}", "right"))
        child = oc.delegate(f"Child {name}", together(oc.shell(f"touch child-{name}"), grandchild))
        roots[name] = oc.start(f"Root {name}", together(oc.shell(f"touch root-{name}"), child), directory=directory)
    oc.wait_pending(9)
    return roots, {"one": oc.directory, "two": oc.directory, "three": billing}


@pytest.mark.parametrize(("oc", "by"), [(1, "clicks"), (2, "keys")], indirect=["oc"], ids=["v1", "v2"])
def test_nine_requests_made_before_we_start_are_cleared_on_one_page(oc, new_site, browser, by):
    roots, directories = three_trees(oc)
    site = new_site(oc)
    site.wait_inbox(9)
    page = browser.open(site)
    cards = page.locator("[data-item]")
    expect(cards).to_have_count(9)
    expect(page.locator("[data-session]")).to_have_count(9)
    expect(cards.filter(has_text="Which for three?")).to_contain_text(
        "billing master › Root three › Child three › Grandchild three"
    )

    if by == "keys":
        page.keyboard.press("j")
    for left in range(9, 0, -1):
        expect(cards).to_have_count(left)
        question = "Which for" in cards.first.inner_text()
        if by == "keys":
            expect(page.locator("[data-item]:focus:not([data-user-resting])")).to_be_visible()
            page.keyboard.press("1" if question else "a")
        else:
            cards.first.get_by_role("button", name="left-" if question else "Allow").click()

    expect(cards).to_have_count(0)
    for name, root in roots.items():
        oc.finish(root)
        assert (directories[name] / f"root-{name}").exists()
        assert (directories[name] / f"child-{name}").exists()
        assert f'="left-{name}"' in oc.model.shown(oc.find(f"Grandchild {name}"))
        until(lambda root=root: site.session(root)["tree_state"] == "idle")
    assert {item["decided_by"] for state in ("allowed", "answered") for item in site.inbox(state=state)} == {"owner"}
