"""Moves each call's child into a table of its own, and reuses the emptied column for `Entry.undo`.

SQLite rewrites every row to drop a column, whereas renaming one reads no row.
"""

from django.db import migrations, models

from inbox.migrations._operations import AlterDefault

# Worded as the condition of the index `entry_bindings`, so that only the bound calls are read.
IS_BOUND = "NOT (child_id = '')"


def session_key() -> models.ForeignKey:
    return models.ForeignKey("inbox.session", models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)


class Migration(migrations.Migration):
    dependencies = [("inbox", "0017_message_fields")]

    operations = [
        migrations.CreateModel(
            name="ChildBinding",
            fields=[
                (
                    "call",
                    models.OneToOneField(
                        "inbox.entry",
                        models.DO_NOTHING,
                        to_field="ref",
                        primary_key=True,
                        serialize=False,
                        related_name="binding",
                        db_constraint=False,
                    ),
                ),
                ("parent", session_key()),
                ("child", session_key()),
            ],
            options={"indexes": [models.Index(fields=["parent", "child"], name="binding_children")]},
        ),
        migrations.RunSQL(
            [
                "INSERT INTO inbox_childbinding (call_id, parent_id, child_id)"
                f" SELECT ref, session_id, child_id FROM inbox_entry WHERE {IS_BOUND}",
                f"UPDATE inbox_entry SET child_id = '' WHERE {IS_BOUND}",
            ]
        ),
        migrations.RemoveIndex(model_name="entry", name="entry_bindings"),
        migrations.RenameField(model_name="entry", old_name="child_id", new_name="undo"),
        AlterDefault(
            model_name="entry",
            name="undo",
            field=models.TextField(choices=[("", "None"), ("staged", "Staged"), ("removed", "Removed")], default=""),
        ),
    ]
