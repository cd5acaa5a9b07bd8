"""One run against one server. The seed fixes the faults and the plans; what each fault hits is left to timing."""

import time
from collections import Counter
from contextlib import suppress
from itertools import cycle
from random import Random

from tests.chaos import audit, errands, faults, routes, trees
from tests.chaos.driver import Driver
from tests.rig.failures import FAILURES
from tests.rig.wait import until

TREES_AT_ONCE = 2


class Run:
    def __init__(self, oc, proxy, site, seed):
        self.oc, self.proxy, self.site, self.seed = oc, proxy, site, seed
        self.random = Random(f"{seed} faults {oc.major}")
        self.trees, self.unfinished, self.problems = [], [], []
        self.driver = Driver(site, self.trees, Random(f"{seed} driver"))
        self.faults, self.failed_routes, self.failures = Counter(), Counter(), Counter()
        kinds = errands.BY_VERSION[oc.major]
        self.errands, self.errand_directory = cycle(self.random.sample(kinds, len(kinds))), None

    def play(self, count):
        (self.oc.directory / "ran").touch()
        self.top_up()
        self.site.wait_inbox(3 * TREES_AT_ONCE, 60)
        for number, fault in enumerate(faults.draw(count, self.random), 1):
            self.top_up()
            with self.driver.working():
                time.sleep(self.random.uniform(0, 0.5))
                fault(self)
                time.sleep(self.random.uniform(0, 0.2))
            self.faults[fault.__name__] += 1
            self.check(f"after fault {number}, {fault.__name__}", audit.inbox, audit.states)
        with suppress(TimeoutError):
            until(self.drain, 90)
        # A message that is still on its way can set a crashed tree going again, and that tree will ask.
        final = audit.inbox, audit.states, audit.messages, audit.decisions, audit.sessions
        self.check("at the end", *final, meanwhile=self.driver.decide_one)
        self.problems += [(audit.UNTRUE, problem) for problem in self.driver.problems]
        return self

    def top_up(self):
        running = self.oc.running()
        self.unfinished = [tree for tree in self.unfinished if not self.ended(tree, running)]
        while len(self.unfinished) < TREES_AT_ONCE:
            tree = trees.start(self.oc, len(self.trees), Random(f"{self.seed} tree {len(self.trees)}"))
            self.trees.append(tree)
            self.unfinished.append(tree)

    def prepare_errands(self):
        until(lambda: "Following OpenCode" in self.site.log, 60)
        self.switch_tools("on")
        if self.oc.major == 1:
            # The tools' plugin picks its secret by its server's port, and Sessionsite knows only the proxy's.
            plugin = ".config/opencode/plugins/sessionsite.js"
            text = (self.site.home / plugin).read_text().replace(f'"{self.proxy.port}"', f'"{self.oc.port}"')
            (self.oc.home / plugin).parent.mkdir(exist_ok=True)
            (self.oc.home / plugin).write_text(text)
            self.oc.api("POST", "/global/dispose")
        self.errand_directory = self.oc.project("errands")

    def switch_tools(self, state):
        return self.site.api.post("/settings/tools/", data={"tools": state}).raise_for_status()

    def clear_away(self, directory):
        """An errand's sessions have no script that the audit could hold them to."""
        for session in self.oc.sessions():
            if session.get("location", session)["directory"] == str(directory) and not session.get("parentID"):
                self.oc.interrupt(session["id"])
                self.oc.delete(session["id"])

    def ended(self, tree, running):
        """A root that was just prompted may not run yet."""
        return tree.root not in running and (tree.crashed or self.oc.model.requests(tree.root))

    def drain(self):
        self.driver.decide_one()
        running = self.oc.running()
        return not running and all(self.ended(tree, running) for tree in self.unfinished)

    def check(self, when, *checks, meanwhile=lambda: None):
        """A difference counts once it has outlasted the time that catching up may take."""

        def clean(check):
            meanwhile()
            return not list(check(self))

        for check in checks:
            try:
                until(lambda check=check: clean(check), 30)
            except TimeoutError:
                self.problems += [(kind, f"{when}: {what}") for kind, what in check(self)]

    def report(self):
        found = Counter(kind for kind, _ in self.problems)
        replies = audit.replies(self).values()
        kinds = ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in sorted(self.faults.items()))
        failures = ", ".join(
            f"{name} ({self.failures[name, False]} before the server acted, {self.failures[name, True]} after)"
            for name in FAILURES
        )
        failed_routes = ", ".join(f"{route} ({count})" for route, count in sorted((+self.failed_routes).items()))
        called = routes.known(self.oc.major) | set(map(routes.route_of, self.proxy.requests))
        return "\n  ".join(
            [
                f"OpenCode {self.oc.major}, seed {self.seed}: {self.faults.total()} faults ({kinds})",
                f"{len(self.trees)} trees, {sum(tree.crashed for tree in self.trees)} of them hit by OpenCode's death",
                f"{len(replies)} decisions sent, {sum(len(tries) > 1 for tries in replies)} again after a break",
                f"{len(self.driver.accepted)} messages accepted",
                f"{self.failures.total()} calls failed: {failures}",
                f"routes on which a call failed: {failed_routes}",
                f"routes on which none did: {', '.join(sorted(called - self.failed_routes.keys())) or 'none'}",
                *(f"{found[kind]} {kind}" for kind in audit.KINDS),
                *(f"{kind}, {what}" for kind, what in self.problems),
            ]
        )
