"""What the parent of every fork imports. Only the fork server may import this module.

Nothing here may read Django's settings, as `ninja` does, or open an event loop, as `daphne.server` does.
"""

import os
import sys
from importlib import import_module

LIBRARIES = """
    autobahn.twisted.websocket channels.generic.websocket daphne.http_protocol daphne.ws_protocol
    django.contrib.auth.hashers django.core.asgi django.core.management.commands.migrate django.db.backends.sqlite3.base
    django.db.migrations django.db.models django.template.backends.jinja2 django.test
    httpcore2 httpx2 markdown_it mcp.server.lowlevel mcp.server.streamable_http_manager platformdirs
    psycopg psycopg_pool pydantic pygments.lexers servestatic twisted.internet.asyncioreactor
"""

# No library may take a setting from the test run.
os.environ.clear()
sys.dont_write_bytecode = False
for name in LIBRARIES.split():
    import_module(name)
# Each fork imports the main module of the test run.
import_module("pytest")
