"""Frames, applied as live.js applies them, leave a page equal to a fresh one, whatever happens between them."""

from hypothesis import strategies as st
from hypothesis.stateful import initialize, rule

from inbox import events
from inbox.models import Session
from inbox.store.batch import writing
from inbox.sync import servers
from inbox.web.live.frames import SLOT
from inbox.web.live.page import Page
from tests.projection.test_model import PICK, Following, follow

pytest_plugins = ["tests.world"]

# Slots that a part holds, and that go when it does.
INNER = ("under-", "done-")


class Tab:
    def __init__(self, page):
        self.page, self.parts = page, {}
        self.apply(frame := page.fresh())
        self.reached = dict.fromkeys(page.lanes, frame.revision)

    def update(self, lane):
        self.apply(frame := self.page.since(self.reached[lane], lane))
        self.reached[lane] = frame.revision

    def apply(self, frame):
        self.remove(frame.notes.get("settled", ()))
        if floor := frame.notes.get("floor"):
            self.remove([id for id, part in self.parts.items() if part.slot == "entries" and part.order < floor])
        for part in frame.parts.values():
            self.parts[part.id] = part
            self.remove_lost()
        self.remove(frame.drop)
        if (finished := frame.notes.get("finished")) is not None:
            self.remove([id for id, part in self.parts.items() if "data-finished" in part.html and id not in finished])

    def remove(self, ids):
        self.parts = {id: part for id, part in self.parts.items() if id not in ids}
        self.remove_lost()

    def remove_lost(self):
        """What has lost its slot, or lies in a fold, which is fetched when it is opened."""
        slots = {slot for part in self.parts.values() for slot in SLOT.findall(part.html) if "done-" not in slot}
        if lost := [id for id, part in self.parts.items() if part.slot.startswith(INNER) and part.slot not in slots]:
            self.remove(lost)

    def shown(self):
        # Whether a fold stands open is the reader's to say.
        return {id: (part.slot, part.html.replace(" open>", ">")) for id, part in self.parts.items()}


class Watching(Following):
    def __init__(self, source):
        super().__init__(source)
        self.tabs = []

    @initialize()
    def open_overview(self):
        self.tabs.append(Tab(Page("overview", finished=2)))

    @rule()
    def open_sessions(self):
        self.tabs[1:] = [Tab(Page("session", s.id)) for s in Session.objects.filter(deleted=False).order_by("id")[:3]]

    @rule(index=PICK)
    def delegate(self, index):
        child = self.pick(index, lambda truth: truth.parent)
        if child and (parent := self.source.all[child.parent]).running:
            self.set_call(parent, key := f"call_{next(self.ids)}", "running")
            self.emit(events.ChildBound(session=parent.id, call=key, child=child.id))

    @rule(index=PICK)
    def say(self, index):
        if truth := self.pick(index, lambda truth: truth.running):
            self.emit(events.EntrySeen(session=truth.id, key=f"text_{next(self.ids)}", kind="text", text=truth.title))

    @rule(index=PICK, archived_here=st.booleans())
    def archive(self, index, archived_here):
        with writing() as batch:
            if roots := batch.adopt(Session.objects.filter(parent_id="", active=False).order_by("id")):
                root = roots[index % len(roots)]
                root.archived_here = archived_here
                batch.save(root)

    @rule()
    def lose_touch(self):
        servers.record_down(self.server.id, "It is down.")
        self.compare()
        self.restart(index=None, failing=None)

    def write(self, stamped_events):
        super().write(stamped_events)
        if len(stamped_events) % 3:
            self.compare()

    def compare(self):
        for tab in self.tabs:
            for lane in tab.page.lanes:
                tab.update(lane)
            assert tab.shown() == Tab(tab.page).shown(), tab.page


def test_a_page_that_took_every_frame_equals_a_fresh_one(db, monkeypatch):
    follow(Watching, monkeypatch)


def test_the_page_of_a_deleted_session_stops_showing_its_subagents_as_working(world):
    world.start("a")
    world.start("child", "a")
    tab = Tab(Page("session", "a"))
    assert "unbound-child" in tab.shown()
    world.tell(events.SessionDeleted(session="a"))
    tab.update("trees")
    assert "unbound-child" not in tab.shown()
