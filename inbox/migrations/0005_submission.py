from django.db import migrations, models

import inbox.clock


class Migration(migrations.Migration):
    dependencies = [
        ("inbox", "0004_project_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("key", models.TextField(primary_key=True, serialize=False)),
                ("fingerprint", models.TextField()),
                ("headers", models.JSONField(null=True)),
                ("created_at", models.BigIntegerField(db_index=True, default=inbox.clock.now)),
            ],
        ),
    ]
