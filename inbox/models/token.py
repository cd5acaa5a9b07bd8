from django.conf import settings
from django.db import models

from inbox import clock


class Token(models.Model):
    """A credential. Only hashes are stored. The row stays after it expires or is revoked, for History."""

    class Kind(models.TextChoices):
        LINK = "link"
        BROWSER = "browser"
        API = "api"
        TOOLS = "tools"  # a server's, for /mcp alone

    class Role(models.TextChoices):
        VIEWER = "viewer"
        OPERATOR = "operator"
        AGENT = "agent"

    hash = models.TextField(unique=True)
    # A browser's second secret. Ports share cookies, so the cookie alone may read but never act.
    key_hash = models.TextField(default="")
    kind = models.TextField(choices=Kind)
    role = models.TextField(choices=Role)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    # An agent's credential can name only this server's sessions.
    server = models.ForeignKey("Server", models.PROTECT, null=True, related_name="+")
    created_at = models.BigIntegerField(default=clock.now)
    # When its person last opened History.
    looked_at = models.BigIntegerField(default=0)
    expires_at = models.BigIntegerField(default=0)
    revoked_at = models.BigIntegerField(default=0)
    revision = models.BigIntegerField(default=0)

    @property
    def person(self) -> str:
        return self.user.get_username() if self.user else ""
