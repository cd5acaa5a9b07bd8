from typing import Any

import django.db.models.deletion
from django.db import migrations, models

import inbox.clock


def move_addresses(apps: Any, schema_editor: Any) -> None:
    rules = apps.get_model("inbox", "Rule").objects.filter(kind="notify")
    addresses = apps.get_model("inbox", "NotificationAddress").objects
    notifications = apps.get_model("inbox", "Notification").objects
    notified = apps.get_model("inbox", "InboxItem").objects.filter(state="pending", notified=True)
    for rule in rules.order_by("id"):
        service = rule.subject.removesuffix(", with commands")
        number = addresses.filter(service=service).count() + 1
        address = addresses.create(
            url=rule.value,
            name=service if number == 1 else f"{service} {number}",
            service=service,
            with_commands=rule.with_commands,
            failed_at=rule.failed_at,
            created_by=rule.created_by,
            created_at=rule.created_at,
        )
        # An item counted as notified even if this address did not exist yet, or had failed.
        if not rule.failed_at:
            for item_id in notified.filter(created_at__gte=rule.created_at).values_list("id", flat=True):
                notifications.create(address=address, item_id=item_id, due_at=None)
    rules.delete()


class Migration(migrations.Migration):
    step = "Moving notification addresses"

    dependencies = [
        ("inbox", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="NotificationAddress",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.TextField()),
                ("name", models.TextField(unique=True)),
                ("service", models.TextField()),
                ("with_commands", models.BooleanField(default=False)),
                ("failed_at", models.BigIntegerField(default=0)),
                ("created_by", models.TextField(default="")),
                ("created_at", models.BigIntegerField(default=inbox.clock.now)),
            ],
        ),
        migrations.CreateModel(
            name="Notification",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.BigIntegerField(null=True)),
                ("failures", models.IntegerField(default=0)),
                (
                    "item",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="inbox.inboxitem",
                    ),
                ),
                (
                    "tree",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="inbox.session",
                    ),
                ),
                (
                    "address",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notifications",
                        to="inbox.notificationaddress",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("address", "item"), name="notification_once_for_an_item"),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("item__isnull", False), ("tree__isnull", True)),
                            models.Q(("item__isnull", True), ("tree__isnull", False)),
                            _connector="OR",
                        ),
                        name="notification_of_an_item_or_a_tree",
                    ),
                ],
            },
        ),
        migrations.RunPython(move_addresses),
        migrations.RemoveField(
            model_name="inboxitem",
            name="notified",
        ),
        migrations.RemoveField(
            model_name="rule",
            name="failed_at",
        ),
        migrations.RemoveField(
            model_name="rule",
            name="with_commands",
        ),
    ]
