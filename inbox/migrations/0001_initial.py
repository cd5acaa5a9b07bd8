import django.db.models.deletion
import django.db.models.functions.math
from django.conf import settings
from django.db import migrations, models

import inbox.clock
import inbox.sources.ids


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Server",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "origin",
                    models.TextField(
                        choices=[
                            ("service", "Service"),
                            ("found", "Found"),
                            ("flag", "Flag"),
                            ("page", "Page"),
                            ("agent", "Agent"),
                        ]
                    ),
                ),
                ("url", models.TextField(default="")),
                ("password", models.TextField(default="")),
                ("version", models.TextField(default="")),
                ("followed", models.BooleanField(default=True)),
                ("up", models.BooleanField(default=False)),
                ("problem", models.TextField(default="")),
                ("since", models.BigIntegerField(default=inbox.clock.now)),
                ("project", models.TextField(default="")),
                ("label", models.TextField(default="")),
                ("heard_at", models.BigIntegerField(default=0)),
                ("last_batch", models.TextField(default="")),
                ("created_at", models.BigIntegerField(default=inbox.clock.now)),
                ("revision", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Site",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.BigIntegerField(default=0)),
                ("url", models.TextField(default="")),
                ("local_url", models.TextField(default="")),
                ("tools", models.TextField(default="")),
            ],
        ),
        migrations.CreateModel(
            name="Rule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.TextField()),
                ("project", models.TextField(default="")),
                ("root_id", models.TextField(default="")),
                ("subject", models.TextField(default="")),
                ("value", models.TextField(default="")),
                ("expires_at", models.BigIntegerField(default=0)),
                ("with_commands", models.BooleanField(default=False)),
                ("failed_at", models.BigIntegerField(default=0)),
                ("created_by", models.TextField(default="")),
                ("created_at", models.BigIntegerField(default=inbox.clock.now)),
                ("revision", models.BigIntegerField(default=0)),
            ],
            options={
                "indexes": [models.Index(fields=["kind", "project"], name="rule_project")],
            },
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                ("id", models.TextField(primary_key=True, serialize=False)),
                ("parent_id", models.TextField(default="")),
                ("root_id", models.TextField()),
                ("path", models.TextField(default="")),
                ("title", models.TextField(default="")),
                ("project", models.TextField(default="")),
                ("directory", models.TextField(default="")),
                ("agent", models.TextField(default="")),
                ("model", models.TextField(default="")),
                ("known", models.BooleanField(default=False)),
                ("archived", models.BooleanField(default=False)),
                ("shelved", models.BooleanField(default=False)),
                ("deleted", models.BooleanField(default=False)),
                ("pruned", models.BooleanField(default=False)),
                ("behind", models.BooleanField(default=False)),
                ("gaps", models.IntegerField(default=0)),
                ("run", models.TextField(default="idle")),
                ("detail", models.TextField(default="")),
                ("other_runs", models.JSONField(default=dict)),
                ("retry_at", models.BigIntegerField(default=0)),
                ("unreachable_since", models.BigIntegerField(default=0)),
                ("requests", models.IntegerField(default=0)),
                ("reported_cost", models.FloatField(default=0)),
                ("copied_cost", models.FloatField(default=0)),
                ("open_entries", models.JSONField(default=dict)),
                ("recent", models.JSONField(default=list)),
                ("last_words", models.TextField(default="")),
                ("last_words_order", models.BigIntegerField(default=0)),
                ("created_at", models.BigIntegerField(default=0)),
                ("updated_at", models.BigIntegerField(default=0)),
                ("started_at", models.BigIntegerField(default=0)),
                ("ended_at", models.BigIntegerField(default=0)),
                ("opened_at", models.BigIntegerField(default=0)),
                ("stopped_at", models.BigIntegerField(default=0)),
                ("stopped_by", models.TextField(default="")),
                ("interrupted_at", models.BigIntegerField(default=0)),
                ("run_heard", models.BigIntegerField(default=0)),
                ("title_heard", models.BigIntegerField(default=0)),
                ("spawned", models.BooleanField(default=False)),
                ("waits_until", models.BigIntegerField(default=0)),
                ("invented_ids", models.IntegerField(default=0)),
                ("failing", models.TextField(default="")),
                ("failures", models.IntegerField(default=0)),
                ("progress_at", models.BigIntegerField(default=0)),
                ("stall_told", models.BigIntegerField(default=0)),
                ("finished_at", models.BigIntegerField(default=0)),
                ("finish_told", models.BigIntegerField(default=0)),
                ("talk", models.IntegerField(default=0)),
                ("talk_since", models.BigIntegerField(default=0)),
                ("below_cost", models.FloatField(default=0)),
                ("below_waiting", models.IntegerField(default=0)),
                ("below_working", models.IntegerField(default=0)),
                ("below_active", models.IntegerField(default=0)),
                ("done_count", models.IntegerField(default=0)),
                ("done_failed", models.IntegerField(default=0)),
                ("done_cost", models.FloatField(default=0)),
                ("active", models.BooleanField(default=False)),
                ("tree_updated_at", models.BigIntegerField(default=0)),
                ("moved", models.BigIntegerField(default=0)),
                ("revision", models.BigIntegerField(default=0)),
                (
                    "server",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="inbox.server"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                ("id", models.TextField(default=inbox.sources.ids.message_id, primary_key=True, serialize=False)),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("prompt", "Prompt"),
                            ("note", "Note"),
                            ("ask", "Ask"),
                            ("answer", "Answer"),
                            ("message", "Send"),
                            ("report", "Report"),
                            ("result", "Result"),
                            ("spawn", "Spawn"),
                            ("task", "Task"),
                        ],
                        default="prompt",
                    ),
                ),
                ("sender_id", models.TextField(default="")),
                ("sender_title", models.TextField(default="")),
                ("author", models.TextField(default="")),
                ("text", models.TextField()),
                ("subject", models.TextField(default="")),
                ("item_id", models.TextField(default="")),
                ("wake", models.BooleanField(default=True)),
                ("state", models.TextField(default="queued")),
                ("reason", models.TextField(default="")),
                ("under_review", models.BooleanField(default=False)),
                ("over_limit", models.BooleanField(default=False)),
                ("delivered_at", models.BigIntegerField(default=0)),
                ("order", models.BigIntegerField(default=0)),
                ("woken", models.BooleanField(default=False)),
                ("owes_result", models.BooleanField(default=False)),
                ("created_at", models.BigIntegerField(default=inbox.clock.now)),
                ("revision", models.BigIntegerField(default=0)),
                (
                    "session",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="inbox.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="InboxItem",
            fields=[
                ("id", models.TextField(primary_key=True, serialize=False)),
                ("kind", models.TextField()),
                ("state", models.TextField(default="pending")),
                ("project", models.TextField(default="")),
                ("call", models.TextField(default="")),
                ("summary", models.TextField(default="")),
                ("detail", models.JSONField(default=dict)),
                ("ready", models.BooleanField(default=True)),
                ("parked", models.BooleanField(default=False)),
                ("likeness", models.TextField(default="")),
                ("notified", models.BooleanField(default=False)),
                ("born", models.BigIntegerField(default=0)),
                ("created_at", models.BigIntegerField(default=inbox.clock.now)),
                ("heard", models.BigIntegerField(default=0)),
                ("decision", models.JSONField(default=dict)),
                ("resend_at", models.BigIntegerField(default=0)),
                ("cause_id", models.TextField(default="")),
                ("decided_by", models.TextField(default="")),
                ("decided_at", models.BigIntegerField(default=0)),
                ("reason", models.TextField(default="")),
                ("revision", models.BigIntegerField(default=0)),
                (
                    "server",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="inbox.server"
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="inbox.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("ref", models.TextField(unique=True)),
                ("kind", models.TextField()),
                ("status", models.TextField()),
                ("ending", models.TextField(default="")),
                ("name", models.TextField(default="")),
                ("summary", models.TextField(default="")),
                ("child_id", models.TextField(default="")),
                ("cost", models.FloatField(default=0)),
                ("order", models.BigIntegerField()),
                ("ended_at", models.BigIntegerField(default=0)),
                ("revision", models.BigIntegerField(default=0)),
                ("size", models.IntegerField(default=0)),
                ("text", models.TextField(default="")),
                ("input", models.JSONField(default=dict)),
                ("loaded", models.BooleanField(default=False)),
                ("diff", models.TextField(default="")),
                (
                    "session",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="inbox.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("hash", models.TextField(unique=True)),
                ("key_hash", models.TextField(default="")),
                (
                    "kind",
                    models.TextField(
                        choices=[("link", "Link"), ("browser", "Browser"), ("api", "Api"), ("tools", "Tools")]
                    ),
                ),
                (
                    "role",
                    models.TextField(choices=[("viewer", "Viewer"), ("operator", "Operator"), ("agent", "Agent")]),
                ),
                ("created_at", models.BigIntegerField(default=inbox.clock.now)),
                ("looked_at", models.BigIntegerField(default=0)),
                ("expires_at", models.BigIntegerField(default=0)),
                ("revoked_at", models.BigIntegerField(default=0)),
                ("revision", models.BigIntegerField(default=0)),
                (
                    "server",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="inbox.server"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.TextField()),
                (
                    "server",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="inbox.server"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("path", "server"), name="project_once")],
            },
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(fields=["revision"], name="session_changes"),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(fields=["root_id"], name="session_tree"),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(fields=["parent_id", "tree_updated_at", "known", "deleted"], name="session_children"),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("parent_id", "")), fields=["project", "tree_updated_at"], name="session_peers"
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("archived", False), ("parent_id", ""), ("shelved", False)),
                fields=["parent_id", "tree_updated_at"],
                name="session_open",
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("archived", False), ("parent_id", ""), ("shelved", False)),
                fields=["project", "parent_id", "tree_updated_at"],
                name="session_near",
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(fields=["project", "title"], name="session_titles"),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("archived", True), ("shelved", True), _connector="OR"),
                fields=["parent_id", "tree_updated_at"],
                name="session_put_away",
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("finished_at__gt", 0)), fields=["finished_at"], name="session_finished"
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(condition=models.Q(("finish_told__gt", 0)), fields=["finish_told"], name="session_told"),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("run", "failed"), ("run", "stopped"), _connector="OR"),
                fields=["run", "tree_updated_at", "project", "server"],
                name="session_cut_short",
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                django.db.models.functions.math.Abs("server_id"),
                models.F("parent_id"),
                models.F("tree_updated_at"),
                name="session_server",
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(condition=models.Q(("active", True)), fields=["root_id"], name="session_active"),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("behind", True)), fields=["opened_at", "updated_at"], name="session_behind"
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["session", "revision"], name="message_changes"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["state", "session"], name="message_state"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("state", "delivered")), fields=["state", "created_at"], name="message_unread"
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(condition=models.Q(("owes_result", True)), fields=["owes_result"], name="message_owed"),
        ),
        migrations.AddIndex(
            model_name="inboxitem",
            index=models.Index(fields=["revision"], name="item_changes"),
        ),
        migrations.AddIndex(
            model_name="inboxitem",
            index=models.Index(fields=["state", "created_at", "id", "kind"], name="item_list"),
        ),
        migrations.AddIndex(
            model_name="inboxitem",
            index=models.Index(fields=["state", "kind"], name="item_count"),
        ),
        migrations.AddIndex(
            model_name="inboxitem",
            index=models.Index(fields=["session", "kind"], name="item_session"),
        ),
        migrations.AddIndex(
            model_name="inboxitem",
            index=models.Index(condition=models.Q(("state", "pending")), fields=["likeness"], name="item_alike"),
        ),
        migrations.AddIndex(
            model_name="inboxitem",
            index=models.Index(condition=models.Q(("state", "pending")), fields=["session"], name="item_pending"),
        ),
        migrations.AddIndex(
            model_name="inboxitem",
            index=models.Index(fields=["decided_at", "kind", "decided_by"], name="item_history"),
        ),
        migrations.AddIndex(
            model_name="inboxitem",
            index=models.Index(fields=["project", "decided_at", "state", "kind", "decided_by"], name="item_project"),
        ),
        migrations.AddIndex(
            model_name="inboxitem",
            index=models.Index(
                condition=models.Q(("decided_at__gt", 0)),
                fields=["state", "decided_at", "kind", "project", "decided_by"],
                name="item_outcome",
            ),
        ),
        migrations.AddIndex(
            model_name="inboxitem",
            index=models.Index(
                condition=models.Q(("decided_at__gt", 0)),
                fields=["kind", "decided_at", "state", "project", "decided_by"],
                name="item_kind",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["session", "order"], name="entry_transcript"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["session", "revision"], name="entry_changes"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("child_id", ""), _negated=True), fields=["child_id"], name="entry_bindings"
            ),
        ),
    ]
