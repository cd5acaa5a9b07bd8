"""Opens a site's database as a start does, and prints what the site answers. No worker runs, so nothing moves on."""

import json
import re
import sys
import time
from html import unescape
from unittest.mock import patch

import django
import httpx2
from django.test import Client

ITEM_STATES = ("pending", "allowed", "denied", "answered", "dismissed", "expired")
SEARCHES = ("tax", "café", "arithmetic", "pytest checkout", "税金", "rates", "release")
PAGES = ("/", "/inbox/", "/history/", "/history/decisions.csv", "/rules/", "/settings/", "/servers/", "/access/")


def client(token=None):
    return Client(headers={"Host": "127.0.0.1:8470"} | ({"Authorization": f"Bearer {token}"} if token else {}))


def get(caller, path, **query):
    response = caller.get(path, query)
    assert response.status_code == 200, f"{path} answered {response.status_code}"
    return response


def read_api(operator):
    def listed(path, **query):
        return get(operator, path, **query).json()["items"]

    hits = {words: listed("/api/search", q=words) for words in SEARCHES}
    roots = {root["id"] for root in listed("/api/trees")} | {"ses_put_away", "ses_archived"}
    sessions = {session["id"]: session for root in sorted(roots) for session in listed(f"/api/trees/{root}")}
    calls = {f"{id}/{call['key']}": call for id in sessions for call in listed(f"/api/sessions/{id}/tool-calls")}
    return {
        "sessions": sessions,
        "calls": calls,
        "messages": {message["id"]: message for id in sessions for message in listed(f"/api/sessions/{id}/messages")},
        "items": {item["id"]: item for state in ITEM_STATES for item in listed("/api/inbox", state=state)},
        "search": {words: sorted({hit["session"]["id"] for hit in found}) for words, found in hits.items()},
    }


def read_pages(operator, session_ids):
    paths = [*PAGES, "/sessions/ses_root/timeline/", *(f"/sessions/{id}/" for id in session_ids)]
    return {path: unescape(re.sub(r"<[^>]*>", "", get(operator, path).getvalue().decode())) for path in paths}


def try_credentials(given):
    def signs_in(name):
        return client().post("/sign-in/", {"name": name, "password": f"{name}'s long password"}).status_code == 302

    def decides(token, item):
        return client(token).post(f"/api/inbox/{item}/decide", {"action": "allow"}, "application/json").status_code

    browser = client()
    browser.cookies["sessionsite_8470"] = given["cookie"]
    browser.defaults["HTTP_X_SESSIONSITE_KEY"] = given["key"]
    assert "ends" in get(browser, "/access/").text.partition("this one")[2].partition("</li>")[0]

    agent, people = client(given["agent"]), ("operator", "viewer", "revoked", "removed")
    return {
        "reads": {name: client(given[name]).get("/api/trees").status_code for name in people},
        "decides": {name: decides(given[name], "push") for name in ("viewer", "operator")},
        "passwords": {name: signs_in(name) for name in ("ada", "bob", "eve")},
        "link": client().get(given["link"].removeprefix("http://127.0.0.1:8470")).status_code,
        "agent's requests": [get(agent, f"/api/agent/requests/{id}").json()["state"] for id in ("push", "channel")],
        "agent's messages": [message["text"] for message in get(agent, "/api/agent/inbox").json()["messages"]],
    }


def main(given):
    # Grants, links and asks expire, so the clock is put back to when they were made.
    real_time, offset = time.time_ns, time.time_ns() - given["now"] * 10**6
    time.time_ns = lambda: real_time() - offset
    django.setup()
    from inbox.lib import threads
    from inbox.management.base import prepare

    prepare()
    threads.inline = True
    with patch.object(httpx2.HTTPTransport, "handle_request", side_effect=httpx2.ConnectError("offline")):
        operator = client(given["operator"])
        api = read_api(operator)
        pages = read_pages(operator, api["sessions"])
        usage = get(operator, "/api/usage?by=source").json()["items"]
        print(json.dumps({"api": api, "pages": pages, "usage": usage, "credentials": try_credentials(given)}))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
