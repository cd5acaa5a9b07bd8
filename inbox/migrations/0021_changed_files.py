import django.db.models.deletion
from django.db import migrations, models

from inbox.migrations._operations import AddColumn, AlterDefault


class Migration(migrations.Migration):
    dependencies = [
        ("inbox", "0020_usage"),
    ]

    operations = [
        migrations.CreateModel(
            name="ChangedFile",
            fields=[
                ("id", models.TextField(primary_key=True, serialize=False)),
                ("root_id", models.TextField()),
                ("location", models.TextField()),
                ("origin", models.TextField()),
                ("path", models.TextField()),
                ("moved_from", models.TextField(default="")),
                ("change", models.TextField()),
                ("additions", models.IntegerField(default=0)),
                ("deletions", models.IntegerField(default=0)),
                ("is_counted", models.BooleanField(default=True)),
                ("is_binary", models.BooleanField(default=False)),
                ("edit_ids", models.JSONField(default=list)),
                ("edits_revision", models.BigIntegerField(default=0)),
                ("edited_at", models.BigIntegerField(default=0)),
                ("editors", models.JSONField(default=list)),
                ("rivals", models.JSONField(default=list)),
                ("gone", models.BooleanField(default=False)),
                ("revision", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="FileEdit",
            fields=[
                ("id", models.TextField(primary_key=True, serialize=False)),
                ("call", models.TextField()),
                ("ended_at", models.BigIntegerField()),
                ("order", models.BigIntegerField()),
                ("path", models.TextField()),
                ("moved_from", models.TextField(default="")),
                ("change", models.TextField()),
                ("additions", models.IntegerField(default=0)),
                ("deletions", models.IntegerField(default=0)),
                (
                    "basis",
                    models.TextField(
                        choices=[("before", "Before"), ("commit", "Commit"), ("nothing", "Nothing")], default="before"
                    ),
                ),
                ("is_binary", models.BooleanField(default=False)),
                ("is_cut", models.BooleanField(default=False)),
                ("awaits_comparison", models.BooleanField(default=False)),
                ("revision", models.BigIntegerField(default=0)),
                ("diff", models.TextField(default="")),
            ],
        ),
        AddColumn("session", "active_since", models.BigIntegerField(default=0)),
        AddColumn("session", "additions", models.IntegerField(default=0)),
        AddColumn("session", "changed_files", models.IntegerField(default=0)),
        AddColumn("session", "colliding_files", models.IntegerField(default=0)),
        AddColumn("session", "deletions", models.IntegerField(default=0)),
        # True for the sessions that exist now, and false for later ones.
        AddColumn("session", "edits_unlisted", models.BooleanField(default=True)),
        AlterDefault("session", "edits_unlisted", models.BooleanField(default=False)),
        AddColumn("session", "files_revision", models.BigIntegerField(default=0)),
        AddColumn("session", "has_edits", models.BooleanField(default=False)),
        AddColumn("session", "rested_at", models.BigIntegerField(default=0)),
        AddColumn("session", "reverted_calls", models.JSONField(default=dict)),
        AddColumn("session", "undo_keeps_files", models.BooleanField(default=False)),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("edits_unlisted", True)), fields=["updated_at"], name="session_edits_unlisted"
            ),
        ),
        migrations.AddIndex(
            model_name="changedfile",
            index=models.Index(fields=["root_id", "revision"], name="file_changes"),
        ),
        migrations.AddField(
            "fileedit",
            "session",
            models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="inbox.session",
            ),
        ),
        migrations.AddIndex(
            model_name="fileedit",
            index=models.Index(fields=["session", "ended_at"], name="edit_session"),
        ),
        migrations.AddIndex(
            model_name="fileedit",
            index=models.Index(
                condition=models.Q(("awaits_comparison", True)), fields=["ended_at"], name="edit_to_compare"
            ),
        ),
    ]
