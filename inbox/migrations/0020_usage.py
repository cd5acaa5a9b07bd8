"""Tokens, estimates and the ledger. What a session has spent so far is dated by its last activity."""

from typing import Any

from django.db import migrations, models

from inbox.migrations._operations import AddColumn, AlterDefault

QUARTER_HOUR = 900_000
AMOUNTS = '"input", "output", cache_read, cache_write, estimate, unpriced_tokens, cost'
COST = """
    CASE WHEN cost_of_steps > reported_cost - copied_cost THEN cost_of_steps ELSE reported_cost - copied_cost END
"""


def fill_ledger(apps: Any, schema_editor: Any) -> None:
    sessions = apps.get_model("inbox", "Session").objects
    sessions.filter(server__kind="push").update(source="push")
    # Only a fork's transcript says which of its tokens were copied.
    sessions.filter(copied_cost__gt=0, deleted=False).update(needs_transcript=True)
    schema_editor.execute(
        f"INSERT INTO inbox_ledgerline (session_id, from_steps, start, model, root_id, project, source, {AMOUNTS})"
        f" SELECT id, false, updated_at / {QUARTER_HOUR} * {QUARTER_HOUR}, model, root_id, project, source,"
        f" 0, 0, 0, 0, 0, 0, {COST} FROM inbox_session WHERE NOT deleted AND {COST} > 0"
    )
    for dimension in ("overall", "project", "model", "source"):
        key = "CAST('' AS text)" if dimension == "overall" else dimension
        for span in (96 * QUARTER_HOUR, 4 * QUARTER_HOUR, QUARTER_HOUR):
            schema_editor.execute(
                f'INSERT INTO inbox_usagesum (dimension, span, start, "key", revision, {AMOUNTS})'
                f" SELECT '{dimension}', {span}, start / {span} * {span}, {key}, 0, 0, 0, 0, 0, 0, 0, SUM(cost)"
                " FROM inbox_ledgerline GROUP BY 3, 4"
            )


def amount_fields() -> list[tuple[str, models.Field]]:
    return [
        ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
        ("input", models.BigIntegerField(default=0)),
        ("output", models.BigIntegerField(default=0)),
        ("cache_read", models.BigIntegerField(default=0)),
        ("cache_write", models.BigIntegerField(default=0)),
        ("cost", models.FloatField(default=0)),
        ("estimate", models.FloatField(default=0)),
        ("unpriced_tokens", models.BigIntegerField(default=0)),
    ]


class Migration(migrations.Migration):
    dependencies = [("inbox", "0019_checkouts")]

    operations = [
        AddColumn("session", "source", models.TextField(default="opencode")),
        AlterDefault("session", "source", models.TextField(default="")),
        AddColumn("session", "tallies", models.JSONField(default=dict)),
        AddColumn("session", "counted_cost", models.FloatField(default=0)),
        AddColumn("session", "estimate", models.FloatField(default=0)),
        AddColumn("session", "unpriced_tokens", models.BigIntegerField(default=0)),
        AddColumn("session", "below_estimate", models.FloatField(default=0)),
        AddColumn("session", "below_unpriced_tokens", models.BigIntegerField(default=0)),
        AddColumn("session", "done_estimate", models.FloatField(default=0)),
        AddColumn("session", "done_unpriced_tokens", models.BigIntegerField(default=0)),
        AddColumn("session", "counted_until", models.BigIntegerField(default=0)),
        AddColumn("session", "removed_until", models.BigIntegerField(default=0)),
        AddColumn("session", "context_tokens", models.BigIntegerField(null=True)),
        AddColumn("session", "context_order", models.BigIntegerField(default=0)),
        AddColumn("session", "context_limit", models.BigIntegerField(null=True)),
        AddColumn("entry", "usage", models.JSONField(default=list)),
        AddColumn("budget", "count_estimates", models.BooleanField(default=False)),
        AlterDefault("budget", "count_estimates", models.BooleanField(default=True)),
        migrations.CreateModel(
            name="LedgerLine",
            fields=[
                *amount_fields(),
                ("session_id", models.TextField()),
                ("from_steps", models.BooleanField()),
                ("start", models.BigIntegerField()),
                ("model", models.TextField()),
                ("root_id", models.TextField()),
                ("project", models.TextField()),
                ("source", models.TextField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["start"], name="ledger_by_time"),
                    models.Index(fields=["project", "start"], name="ledger_by_project"),
                    models.Index(fields=["model", "start"], name="ledger_by_model"),
                    models.Index(fields=["source", "start"], name="ledger_by_source"),
                    models.Index(fields=["root_id"], name="ledger_by_tree"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("session_id", "from_steps", "start", "model"), name="one_line")
                ],
            },
        ),
        migrations.CreateModel(
            name="UsageSum",
            fields=[
                *amount_fields(),
                ("dimension", models.TextField()),
                ("span", models.IntegerField()),
                ("start", models.BigIntegerField()),
                ("key", models.TextField()),
                ("revision", models.BigIntegerField(default=0)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("dimension", "span", "start", "key"), name="one_sum")]
            },
        ),
        migrations.RunPython(fill_ledger),
    ]
