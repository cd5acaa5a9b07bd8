"""Whatever an agent writes stays text."""

import json
from html.parser import HTMLParser
from urllib.parse import urlencode

from inbox.decisions import decide
from inbox.events import EntrySeen, Option, Question, RequestSeen, RequestSettled, StateSeen
from inbox.models import Entry, InboxItem, Session
from inbox.sync import outbox
from inbox.talk import messages, spawn

pytest_plugins = ["tests.world"]

MARKUP = "\"' planted=1 ><planted>"
TEXT = f"{MARKUP} </textarea></title></script>{MARKUP} ![a](http://other.example/a.png) [b](javascript:planted)"
DIFF = f"--- {MARKUP}\n+++ {MARKUP}.py\n@@ -1 +1 @@ {MARKUP}\n-a {MARKUP}\n+b {MARKUP}\n{MARKUP}\n"


class Audit(HTMLParser):
    def handle_starttag(self, tag, attrs):
        values = dict(attrs)
        assert "planted" not in (tag, *values), self.get_starttag_text()
        assert "other.example" not in (values.get("src") or "")
        assert not (values.get("href") or "").lower().startswith("javascript:")


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings(inner)


def fill(world, id):
    for kind in ("prompt", "note", "text", "thought", "step", "error"):
        world.tell(EntrySeen(session=id, key=kind + MARKUP, kind=kind, name=MARKUP, text=TEXT))
    options = [Option(label=MARKUP, value=TEXT, description=TEXT)]
    questions = [
        Question(text=TEXT, title=MARKUP, key=MARKUP, type=type, options=options, default=MARKUP, url="javascript:a")
        for type in ("string", "multiselect", "number", "boolean", "external")
    ]
    for n, input in enumerate([{"command": TEXT, "workdir": MARKUP}, {"filePath": MARKUP}, {MARKUP: [TEXT]}]):
        key = f"{n}{MARKUP}"
        world.call(id, key, name=MARKUP, input=input, text=TEXT, diff=DIFF, child="child" if n == 2 else None)
        about = {"action": MARKUP, "resources": [MARKUP], "always": [MARKUP], "diff": DIFF * n}
        world.tell(RequestSeen(session=id, id=f"per_{id}{n}", kind="permission", call=key, **about))
        world.tell(RequestSeen(session=id, id=f"que_{id}{n}", kind="question", questions=questions[: n * 4 + 1]))
    world.tell(RequestSettled(session=id, id=f"que_{id}2", state="answered", answers=[[TEXT]]))


def test_markup_in_every_field_stays_text_on_every_page_and_fragment(world):
    about = dict.fromkeys(("title", "project", "directory", "agent", "model"), MARKUP)
    for id, parent in {"root": None, "child": "root", "unbound": "root", "failed": "root", "done": None}.items():
        world.start(id, parent, **about)
        fill(world, id)
    world.start("retrying", "root", **about)
    world.tell(*(StateSeen(session=id, state=id, detail=TEXT) for id in ("failed", "retrying")))
    world.run("done", "idle")
    world.source.saved_rules.return_value = []
    client = world.browser()
    client.post("/sessions/root/messages/", {"text": TEXT})
    urls = ["/", "/inbox/", "/history/", "/servers/", "/rules/", "/new/", "/sessions/root/timeline/", "/search/"]
    typed = urlencode(dict.fromkeys(("q", "project", "state", "by"), MARKUP))
    urls += ["/search/?q=planted", f"/search/?{typed}", f"/history/?{typed}"]
    urls += [f"/sessions/{s.id}/{part}" for s in Session.objects.all() for part in ("", "older/", "finished/")]
    urls += [f"/entries/{entry.id}/" for entry in Entry.objects.filter(session_id="root")]
    urls += [f"/inbox/{item.id}/always/" for item in InboxItem.objects.filter(session_id="root", kind="permission")]
    for url in urls:
        response = client.get(url)
        assert response.status_code == 200, url
        frame = response["Content-Type"] == "application/json"
        for html in strings(json.loads(response.text) if frame else response.text):
            Audit().feed(html)
    assert "&lt;planted&gt;" in client.get("/").text
    whole = client.get(f"/entries/{world.entry('root', 'text' + MARKUP).id}/whole/")
    assert (whole.text, whole["Content-Type"]) == (TEXT, "text/plain; charset=utf-8")
    for headers in ({}, {"HX-Request": "true"}):
        refused = client.post("/inbox/que_root1/decide/", {"q2": MARKUP, "own2": MARKUP}, headers=headers)
        assert refused.status_code == 422
        Audit().feed(refused.text)


def test_a_question_has_no_always(world):
    world.tell(RequestSeen(session="a", id="que_1", kind="question"))
    assert world.browser().get("/inbox/que_1/always/").status_code == 404


def test_markup_in_what_agents_say_to_each_other_stays_text(world):
    for id, parent in {"a": None, "b": None, "child": "a"}.items():
        world.start(id, parent, title=MARKUP, project=MARKUP)
    for n in range(3):
        messages.ask("a", "b", f"{n} {TEXT}")
    _, edited, answered = InboxItem.objects.order_by("summary")
    decide.decide(edited.id, "allow", MARKUP, TEXT)
    decide.decide(answered.id, "allow", MARKUP)
    messages.answer("b", answered.id, TEXT)
    messages.send("b", "a", TEXT)
    decide.decide(InboxItem.objects.get(kind="message").id, "deny", MARKUP, TEXT)
    messages.send("a", "b", TEXT)
    messages.report("child", TEXT)
    spawn.request(world.session("a"), MARKUP, TEXT)
    world.run("a", "idle")
    outbox.flush(world.server)
    for id in "ab":
        for message in world.messages(id, state="delivered")[-1:]:
            world.tell(EntrySeen(session=id, key=message.id, kind="note", text=TEXT))
    client = world.browser()
    pages = {
        url: client.get(url).text for url in ("/", "/inbox/", "/history/", "/settings/", "/sessions/a/", "/sessions/b/")
    }
    for url, html in pages.items():
        assert "&lt;planted&gt;" in html, url
        Audit().feed(html)
    for card in ("Wants to ask", "Wants to write to", "Wants to start a child", "waits on", "has not read"):
        assert card in pages["/inbox/"] + pages["/"]
