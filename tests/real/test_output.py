"""A real command's output, on the page while it runs and after it has failed."""

from playwright.sync_api import expect

from tests.rig.browser import accessibility_faults

WAIT = "until [ -e {} ]; do sleep 0.05; done"
COLOURS = r'for c in 31 32 33 34 35 36 90 41 42 43 44 45 46 100; do printf "\033[${c}mcolour\033[0m "; done; echo'
STAGES = [
    r"seq 9000; printf '10%%\r100%% \033[32mPASSED\033[0m\n'",
    WAIT.format("first"),
    "echo $((6 * 7)) more",
    WAIT.format("second"),
    COLOURS,
    "exit 3",
]


def test_a_command_shows_its_output_while_it_runs_and_its_end_once_it_has_failed(oc, site, browser):
    root = oc.start("Tests", oc.shell("; ".join(STAGES)), {"say": "- [x] Ran\n\n```python\nimport this\n```"})
    site.wait_state(root, "working")
    page = browser.open(site, f"/sessions/{root}/", permissions=["clipboard-read", "clipboard-write"])
    glimpse = page.locator(".glimpse")
    expect(glimpse).to_contain_text("9000\n100% PASSED")
    expect(glimpse.locator(".ansi-green")).to_have_text("PASSED")

    line = page.locator("summary", has_text="seq 9000")
    line.click()
    expect(page.locator(".output .ansi-green")).to_be_in_viewport()
    (oc.directory / "first").touch()
    expect(page.locator(".output")).to_contain_text("42 more")
    line.click()

    (oc.directory / "second").touch()
    expect(line).to_contain_text("exit 3")
    expect(glimpse.locator(".ansi-cyan").last).to_be_in_viewport()
    oc.finish(root)
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert accessibility_faults(page) == []

    # As on a page that is served over plain HTTP.
    page.evaluate("() => { navigator.clipboard.writeText = undefined }")
    page.get_by_role("button", name="Copy this code").click()
    expect(page.locator("[data-user-copied]")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "import this"
