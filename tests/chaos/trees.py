"""Scripted trees whose outcome is known before they start."""

import re
from dataclasses import dataclass

from tests.rig.model import together

NAME = re.compile(r"tree\d+-\w+")


@dataclass
class Tree:
    root: str
    # What the driver will decide, by the name that each request carries.
    plan: dict
    crashed: bool = False


def start(oc, number, random):
    """Three levels that ask side by side. A session asks one thing at a time, so no denial cascades."""
    plan = {}

    def command(part):
        name = f"tree{number}-{part}"
        plan[name] = random.choice(["allow", "allow", "deny"])
        return {"say": "About to run it", "drip": 0.01} | oc.shell(f"touch {name} && echo {name} >> ran")

    def question(part):
        name = f"tree{number}-{part}"
        plan[name] = "answer"
        return oc.question(f"Which for {name}", "left", "right")

    grandchild = oc.delegate("Grandchild", question("deep"), command("deeper"))
    child = oc.delegate("Child", together(command("child"), grandchild))
    return Tree(oc.start(f"Root {number}", together(command("root"), child), question("last")), plan)


def name_of(item):
    """None for an errand's item, and for one that was made and ended while we were away."""
    found = NAME.search(item["summary"])
    return found and found[0]


def words_for(name):
    """The answer or reason that is meant for this request alone."""
    return f"meant-for-{name}."
