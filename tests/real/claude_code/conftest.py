import pytest

from tests.rig.wait import until


@pytest.fixture
def reading_site(claude, new_site):
    """A Site that follows `claude`, and has written nothing there."""
    return new_site(claude)


@pytest.fixture
def site(claude, reading_site):
    """One that has connected it too."""
    reading_site.run("connect", "claude")
    until(lambda: list((claude.folder / "sessionsite/sites").iterdir()))
    return reading_site


@pytest.fixture
def page(site, browser):
    return browser.open(site)
