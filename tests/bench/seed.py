"""Fills a Site's data folder through the real projection.

Django binds to one data folder for good, so the work runs in a process of its own, and imports the product there.
"""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

import django

PROJECT = "/seeded"
TREE_SIZE = 5


def seed(site, count):
    """Stores finished trees of one project, on a server that is not followed, whose id it returns.

    The site must have been started once.
    """
    return within(site, _store, count)


def session_id(tree, member=0):
    """Member 0 is the root, and the others are its children."""
    return f"ses_seeded_{tree}_{member}"


def title(tree, member=0):
    return f"Task {tree}.{member}"


def within(site, function, *args):
    """Calls a module's function on the site's database."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _set_up, (site.env,)) as process:
        return process.submit(function, *args).result()


def _set_up(env):
    os.environ.clear()
    os.environ.update(env, DJANGO_SETTINGS_MODULE="sessionsite.settings")
    django.setup()


def _store(count):
    from django.conf import settings

    from inbox import clock, events, projection
    from inbox.models import Server
    from inbox.store.batch import writing

    with writing() as batch:
        batch.save(server := Server(origin="page", url=settings.DISCOVER_URL, version="2.2.5", followed=False))
    reported, first = [], clock.now() - count * clock.SECOND
    for n in range(count):
        tree, member = divmod(n, TREE_SIZE)
        id, at = session_id(tree, member), first + n * clock.SECOND
        about = {"title": title(tree, member), "project": PROJECT, "directory": PROJECT, "created_at": at}
        reported += [
            events.SessionSeen(session=id, parent=session_id(tree) if member else None, cost=0.01, **about),
            events.EntrySeen(session=id, key="call", kind="call", name="bash", input={"command": "ls"}, at=at),
            events.EntrySeen(session=id, key="text", kind="text", text="Done.", at=at + 1),
            events.StateSeen(session=id, state="idle", at=at + 2),
        ]
    projection.apply(server, [(clock.stamp(), event) for event in reported])
    return server.id
