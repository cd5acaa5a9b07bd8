from inbox import events
from inbox.web.live.page import Page

pytest_plugins = ["tests.world"]


def test_show_older_reaches_every_entry_though_all_share_one_time(world):
    world.start("root")
    world.tell(*(events.EntrySeen(session="root", key=f"k{n}", kind="text", text=str(n), at=1000) for n in range(150)))
    browser = world.browser()
    shown = {part.order for part in Page("session", "root").fresh().parts.values() if part.slot == "entries"}

    more = []
    for _ in range(2):
        frame = browser.get("/sessions/root/older/", {"before": min(shown)}).json()
        shown |= {order for _, _, order, _ in frame["parts"]}
        more.append(frame["older"])
    assert len(shown) == 150
    assert more == [True, False]
