from django.db import models


class Project(models.Model):
    """A folder in which a server has had a session. Kept so that listing them never reads the sessions."""

    path = models.TextField()
    server = models.ForeignKey("Server", models.PROTECT, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["path", "server"], name="project_once")]
