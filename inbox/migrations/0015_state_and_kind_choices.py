from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("inbox", "0014_plain_names"),
    ]

    operations = [
        migrations.AlterField(
            model_name="entry",
            name="kind",
            field=models.TextField(
                choices=[
                    ("prompt", "Prompt"),
                    ("note", "Note"),
                    ("text", "Text"),
                    ("thought", "Thought"),
                    ("call", "Call"),
                    ("step", "Step"),
                    ("error", "Error"),
                    ("title", "Title"),
                ]
            ),
        ),
        migrations.AlterField(
            model_name="entry",
            name="status",
            field=models.TextField(
                choices=[
                    ("running", "Running"),
                    ("completed", "Completed"),
                    ("failed", "Failed"),
                    ("interrupted", "Interrupted"),
                ]
            ),
        ),
        migrations.AlterField(
            model_name="message",
            name="state",
            field=models.TextField(
                choices=[
                    ("held", "Held"),
                    ("queued", "Queued"),
                    ("delivered", "Delivered"),
                    ("seen", "Seen"),
                    ("declined", "Declined"),
                    ("cancelled", "Cancelled"),
                    ("failed", "Failed"),
                ],
                default="queued",
            ),
        ),
        migrations.AlterField(
            model_name="session",
            name="run",
            field=models.TextField(
                choices=[
                    ("working", "Working"),
                    ("retrying", "Retrying"),
                    ("idle", "Idle"),
                    ("failed", "Failed"),
                    ("stopped", "Stopped"),
                ],
                default="idle",
            ),
        ),
    ]
