from django.db import migrations, models

from inbox.migrations._operations import AddColumn


class Migration(migrations.Migration):
    dependencies = [
        ("inbox", "0015_state_and_kind_choices"),
    ]

    operations = [
        AddColumn(
            model_name="message",
            name="resumes_id",
            field=models.TextField(default=""),
        ),
        AddColumn(
            model_name="session",
            name="cost_of_steps",
            field=models.FloatField(null=True),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["sender_id"], name="message_sender"),
        ),
    ]
