from django.db import migrations, models

from inbox.migrations._operations import AddColumn


class Migration(migrations.Migration):
    dependencies = [
        ("inbox", "0011_flatten_deep_input"),
    ]

    operations = [
        AddColumn(
            model_name="entry",
            name="cut_off_at",
            field=models.BigIntegerField(null=True),
        ),
        AddColumn(
            model_name="entry",
            name="started_at",
            field=models.BigIntegerField(null=True),
        ),
        AddColumn(
            model_name="entry",
            name="unseen_from",
            field=models.BigIntegerField(null=True),
        ),
        AddColumn(
            model_name="entry",
            name="unseen_until",
            field=models.BigIntegerField(null=True),
        ),
        AddColumn(
            model_name="session",
            name="undone_from",
            field=models.TextField(default=""),
        ),
    ]
