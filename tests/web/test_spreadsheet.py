import csv
import io

from inbox import events

pytest_plugins = ["tests.world"]


def test_hidden_characters_are_spelled_out_in_the_csv(world):
    world.start("root")
    world.ask("root", "first", "echo \x1b[2K\r\u202eé\nls")
    world.tell(events.RequestSettled(session="root", id="first", state="allowed"))
    text = world.browser().get("/history/decisions.csv").content.decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(text))
    assert row["request"] == "echo <U+001B>[2K<U+000D><U+202E>é\nls"
