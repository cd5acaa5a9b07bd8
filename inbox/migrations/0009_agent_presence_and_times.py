from django.db import migrations, models

from inbox.migrations._operations import AddColumn


class Migration(migrations.Migration):
    step = "Indexing messages and sessions"

    dependencies = [
        ("inbox", "0008_call_description"),
    ]

    operations = [
        AddColumn(
            model_name="session",
            name="end_unconfirmed",
            field=models.BooleanField(default=False),
        ),
        AddColumn(
            model_name="session",
            name="state_reported_at",
            field=models.BigIntegerField(default=0),
        ),
        AddColumn(
            model_name="session",
            name="title_reported_at",
            field=models.BigIntegerField(default=0),
        ),
        AddColumn(
            model_name="session",
            name="unvouched_since",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["revision"], name="message_revision"),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("end_unconfirmed", True)), fields=["server"], name="session_unconfirmed"
            ),
        ),
    ]
