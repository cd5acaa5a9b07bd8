from django.db import migrations, models

from inbox.migrations._operations import AddColumn


class Migration(migrations.Migration):
    dependencies = [("inbox", "0018_child_bindings")]

    operations = [
        AddColumn("session", "checkout", models.TextField(default="")),
        AddColumn("session", "branch", models.TextField(default="")),
    ]
