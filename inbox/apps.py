from importlib import import_module

from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate

from inbox.queries import fulltext

# The features that subscribe to signals. Those that share a signal receive it in this order.
SUBSCRIBERS = ("control", "safeguards", "talk", "decisions", "sync")


class InboxConfig(AppConfig):
    name = "inbox"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        connection_created.connect(fulltext.prepare)
        post_migrate.connect(fulltext.install, sender=self)
        for feature in SUBSCRIBERS:
            import_module(f"inbox.{feature}.receivers")
