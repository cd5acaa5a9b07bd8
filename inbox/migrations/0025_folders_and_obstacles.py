from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("inbox", "0024_switching_back"),
    ]

    operations = [
        migrations.AddField(
            model_name="server",
            name="left_to_import",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="session",
            name="obstacle",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="session",
            name="obstacle_stamp",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="server",
            name="origin",
            field=models.TextField(
                choices=[
                    ("service", "Service"),
                    ("found", "Found"),
                    ("flag", "Flag"),
                    ("page", "Page"),
                    ("agent", "Agent"),
                    ("offered", "Offered"),
                    ("declined", "Declined"),
                ]
            ),
        ),
    ]
