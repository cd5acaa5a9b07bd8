"""Search says which transcripts it could not read, and offers to load them."""

import pytest

from inbox import clock
from inbox.events import SessionSeen, TranscriptOutdated
from inbox.sync import backfill

pytest_plugins = ["tests.world"]


@pytest.fixture
def old(world):
    """Two sessions, last used 8 days ago, on a server that boots a directory when it is asked about it."""
    world.source.reading_loads_directory = True
    then = clock.now() - 8 * clock.DAY
    for id, project in (("a", "/shop"), ("b", "/billing")):
        seen = SessionSeen(session=id, title=id, project=project, created_at=then, updated_at=then)
        world.tell(TranscriptOutdated(session=id, updated_at=then), seen)


def to_be_loaded(world):
    return sorted(session.id for session in backfill.next_without_transcript(world.server))


def test_search_counts_the_transcripts_that_it_lacks(world, old):
    page = world.browser().get("/search/?q=pelican").text
    assert "2 transcripts are not loaded" in page
    assert "Load them" in page
    assert "1 transcript is not loaded" in world.browser().get("/search/?q=pelican&project=/shop").text
    assert "not loaded" not in world.browser().get("/search/?q=pelican&project=/other").text
    assert world.program().get("/api/search?q=pelican").json()["unloaded"] == 2


def test_a_person_can_have_those_of_one_project_loaded_or_all(world, old):
    browser = world.browser()
    assert to_be_loaded(world) == []
    assert browser.post("/search/load/", {"project": "/shop"}).status_code == 200
    assert to_be_loaded(world) == ["a"]
    browser.post("/search/load/")
    assert to_be_loaded(world) == ["a", "b"]
    page = browser.get("/search/?q=pelican").text
    assert "2 transcripts are not loaded" in page
    assert "Load them" not in page


def test_a_viewer_cannot_have_them_loaded(world, old):
    assert world.browser("viewer").post("/search/load/").status_code == 403
    assert to_be_loaded(world) == []
