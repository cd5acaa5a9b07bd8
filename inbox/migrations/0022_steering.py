from django.db import migrations, models

from inbox.migrations._operations import AddColumn


class Migration(migrations.Migration):
    dependencies = [("inbox", "0021_changed_files")]

    operations = [
        AddColumn("message", "agent", models.TextField(default="")),
        AddColumn("message", "model", models.TextField(default="")),
    ]
