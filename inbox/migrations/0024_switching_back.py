from django.db import migrations, models

from inbox.migrations._operations import AddColumn


class Migration(migrations.Migration):
    dependencies = [("inbox", "0023_overview")]

    operations = [
        AddColumn("message", "has_switched", models.BooleanField(default=False)),
        AddColumn("message", "previous_agent", models.TextField(default="")),
        AddColumn("message", "previous_model", models.TextField(default="")),
        migrations.AddIndex(
            "message",
            models.Index(fields=["state", "session"], condition=models.Q(has_switched=True), name="message_switched"),
        ),
    ]
