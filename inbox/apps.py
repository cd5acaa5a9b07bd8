from django.apps import AppConfig
from django.db.models.signals import post_migrate

from inbox import fulltext


class InboxConfig(AppConfig):
    name = "inbox"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        post_migrate.connect(fulltext.install, sender=self)
