"""A person who goes on deciding and writing, whatever breaks."""

import threading
from contextlib import contextmanager, suppress

import httpx2

from tests.chaos.trees import name_of, words_for

MESSAGES_PER_FAULT = 8


class Driver:
    def __init__(self, site, trees, random):
        self.site, self.trees, self.random = site, trees, random
        self.written = 0
        self.accepted = set()
        self.confirmed = []
        self.problems = []

    @contextmanager
    def working(self):
        done = threading.Event()
        enough = self.written + MESSAGES_PER_FAULT

        def work():
            while not done.wait(self.random.uniform(0, 0.05 if self.written < enough else 0.4)):
                with suppress(httpx2.TransportError):
                    self.decide_one()
                    if self.random.random() < 0.3 and self.written < enough:
                        self.write()

        thread = threading.Thread(target=work)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def decide_one(self):
        plan = {name: action for tree in self.trees for name, action in tree.plan.items()}
        shown = self.note(self.site.api.get("/api/inbox")).json().get("items", [])
        planned = [item for item in shown if name_of(item) in plan]
        if ready := [item for item in planned if {"allow", "answer"} & set(item["actions"])]:
            item = self.random.choice(ready)
            name = name_of(item)
            text = "" if plan[name] == "allow" else words_for(name)
            if self.note(self.site.decide(item, plan[name], text=text)).is_success:
                self.confirmed.append(item["id"])

    def write(self):
        self.written += 1
        text = f"note-{self.written}."
        if self.note(self.site.send(self.random.choice(self.trees[-3:]).root, text)).is_success:
            self.accepted.add(text)

    def note(self, response):
        if response.status_code not in (200, 404, 409, 502):
            self.problems.append(f"{response.url.path} answered {response.status_code}: {response.text}")
        return response
