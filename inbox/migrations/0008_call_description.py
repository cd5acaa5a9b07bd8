from django.db import migrations, models

from inbox.migrations._operations import AddColumn


class Migration(migrations.Migration):
    dependencies = [
        ("inbox", "0007_session_reviews"),
    ]

    operations = [
        AddColumn(
            model_name="entry",
            name="description",
            field=models.JSONField(default=dict),
        ),
    ]
