"""What the parent of every fork imports. Only the fork server may import this module.

Importing our code and compiling the templates is most of a site's start. Neither depends on what a user can set, so
both are done once here, and Django is then made to forget its settings. Each fork reads its own.
"""

import os
import sys
from importlib import import_module

import django
from django.conf import settings
from django.db import connections
from django.template.loader import get_template
from django.utils.functional import empty

SETTINGS = "sessionsite.settings"
# Not `daphne.server`, which opens an event loop, nor `inbox.urls` and `sessionsite.asgi`, which read the sub-path.
MODULES = """
    autobahn.twisted.websocket channels.generic.websocket daphne.http_protocol daphne.ws_protocol
    django.contrib.auth.hashers django.core.asgi django.core.management.commands.migrate django.test
    genai_prices.data httpcore2 psycopg psycopg_pool servestatic twisted.internet.asyncioreactor watchdog.observers
    inbox.api inbox.management.commands.serve inbox.mcp.server inbox.web.socket inbox.web.urls
"""


def load_site():
    django.setup()
    for name in MODULES.split():
        import_module(name)
    import_module("django.db.migrations.loader").MigrationLoader(None)
    templates = settings.ASSETS / "templates"
    for file in templates.rglob("*.html"):
        get_template(file.relative_to(templates).as_posix())


def forget_settings():
    del sys.modules[SETTINGS]
    settings._wrapped = empty
    del connections["default"]
    del connections.settings
    connections._settings = None


# Nothing may take a setting from the test run.
os.environ.clear()
os.environ["DJANGO_SETTINGS_MODULE"] = SETTINGS
sys.dont_write_bytecode = False
load_site()
forget_settings()
# Each fork imports the main module of the test run.
import_module("pytest")
