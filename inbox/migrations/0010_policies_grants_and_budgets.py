from typing import Any

from django.db import migrations, models

import inbox.clock


def split_rules(apps: Any, schema_editor: Any) -> None:
    policies = apps.get_model("inbox", "Policy").objects
    grants = apps.get_model("inbox", "Grant").objects
    budgets = apps.get_model("inbox", "Budget").objects
    for rule in apps.get_model("inbox", "Rule").objects.order_by("id"):
        shared = {"created_by": rule.created_by, "created_at": rule.created_at, "revision": rule.revision}
        if rule.kind == "policy":
            policies.update_or_create(project=rule.project, tool=rule.subject, defaults=shared | {"effect": rule.value})
        elif rule.kind == "budget":
            scope = {"root_id": rule.root_id} if rule.root_id else {"project": rule.project}
            budgets.update_or_create(**scope, defaults=shared | {"dollars": float(rule.value)})
        else:
            scope = {"likeness": rule.value} if rule.kind == "call" else {"directory": rule.value}
            grants.create(**scope, **shared, root_id=rule.root_id, description=rule.subject, expires_at=rule.expires_at)


class Migration(migrations.Migration):
    step = "Moving policies, grants and budgets"

    dependencies = [
        ("inbox", "0009_agent_presence_and_times"),
    ]

    operations = [
        migrations.CreateModel(
            name="Budget",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_by", models.TextField(default="")),
                ("created_at", models.BigIntegerField(default=inbox.clock.now)),
                ("revision", models.BigIntegerField(default=0)),
                ("root_id", models.TextField(null=True, unique=True)),
                ("project", models.TextField(null=True, unique=True)),
                ("dollars", models.FloatField()),
            ],
        ),
        migrations.CreateModel(
            name="Grant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_by", models.TextField(default="")),
                ("created_at", models.BigIntegerField(default=inbox.clock.now)),
                ("revision", models.BigIntegerField(default=0)),
                ("root_id", models.TextField()),
                ("likeness", models.TextField(null=True)),
                ("directory", models.TextField(null=True)),
                ("description", models.TextField()),
                ("expires_at", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Policy",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_by", models.TextField(default="")),
                ("created_at", models.BigIntegerField(default=inbox.clock.now)),
                ("revision", models.BigIntegerField(default=0)),
                ("project", models.TextField()),
                ("tool", models.TextField(choices=[("ask", "Ask"), ("send", "Send"), ("spawn", "Spawn")])),
                ("effect", models.TextField(choices=[("allow", "Allow"), ("review", "Review"), ("deny", "Deny")])),
            ],
        ),
        migrations.AddConstraint(
            model_name="budget",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("project__isnull", True), ("root_id__isnull", False)),
                    models.Q(("project__isnull", False), ("root_id__isnull", True)),
                    _connector="OR",
                ),
                name="budget_of_a_tree_or_a_project",
            ),
        ),
        migrations.AddConstraint(
            model_name="budget",
            constraint=models.CheckConstraint(condition=models.Q(("dollars__gt", 0)), name="budget_above_zero"),
        ),
        migrations.AddConstraint(
            model_name="grant",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("directory__isnull", True), ("likeness__isnull", False)),
                    models.Q(("directory__isnull", False), ("likeness__isnull", True)),
                    _connector="OR",
                ),
                name="grant_of_a_call_or_of_edits",
            ),
        ),
        migrations.AddConstraint(
            model_name="policy",
            constraint=models.UniqueConstraint(fields=("project", "tool"), name="policy_once"),
        ),
        migrations.AddConstraint(
            model_name="policy",
            constraint=models.CheckConstraint(
                condition=models.Q(("effect__in", ("allow", "review", "deny")), ("tool__in", ("ask", "send", "spawn"))),
                name="policy_known",
            ),
        ),
        migrations.RunPython(split_rules),
        migrations.DeleteModel(name="Rule"),
    ]
