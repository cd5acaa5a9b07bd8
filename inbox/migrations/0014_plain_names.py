"""Renames fields and indexes, narrows the index on titles, and drops an index that History does not need."""

from django.db import migrations, models


class Migration(migrations.Migration):
    step = "Indexing sessions and decisions"

    dependencies = [
        ("inbox", "0013_stop_blocks_and_fold_counts"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="grant",
            name="grant_of_a_call_or_of_edits",
        ),
        migrations.RemoveIndex(
            model_name="inboxitem",
            name="item_alike",
        ),
        migrations.RemoveIndex(
            model_name="session",
            name="session_open",
        ),
        migrations.RemoveIndex(
            model_name="session",
            name="session_near",
        ),
        migrations.RemoveIndex(
            model_name="session",
            name="session_put_away",
        ),
        migrations.RemoveIndex(
            model_name="session",
            name="session_told",
        ),
        migrations.RemoveIndex(
            model_name="session",
            name="session_behind",
        ),
        migrations.RenameField(
            model_name="grant",
            old_name="likeness",
            new_name="fingerprint",
        ),
        migrations.RenameField(
            model_name="inboxitem",
            old_name="parked",
            new_name="awaits_answer",
        ),
        migrations.RenameField(
            model_name="inboxitem",
            old_name="born",
            new_name="created_revision",
        ),
        migrations.RenameField(
            model_name="inboxitem",
            old_name="likeness",
            new_name="fingerprint",
        ),
        migrations.RenameField(
            model_name="inboxitem",
            old_name="heard",
            new_name="stamp",
        ),
        migrations.RenameField(
            model_name="server",
            old_name="heard_at",
            new_name="last_contact_at",
        ),
        migrations.RenameField(
            model_name="session",
            old_name="gaps",
            new_name="transcript_gaps",
        ),
        migrations.RenameField(
            model_name="session",
            old_name="finish_told",
            new_name="finish_announced",
        ),
        migrations.RenameField(
            model_name="session",
            old_name="behind",
            new_name="needs_transcript",
        ),
        migrations.RenameField(
            model_name="session",
            old_name="moved",
            new_name="listing_revision",
        ),
        migrations.RenameField(
            model_name="session",
            old_name="run_heard",
            new_name="run_stamp",
        ),
        migrations.RenameField(
            model_name="session",
            old_name="shelved",
            new_name="archived_here",
        ),
        migrations.RenameField(
            model_name="session",
            old_name="stall_told",
            new_name="stall_alerted_for",
        ),
        migrations.RenameField(
            model_name="session",
            old_name="talk_since",
            new_name="agent_messages_since",
        ),
        migrations.RenameField(
            model_name="session",
            old_name="title_heard",
            new_name="title_stamp",
        ),
        migrations.RenameField(
            model_name="session",
            old_name="talk",
            new_name="agent_messages",
        ),
        migrations.AddIndex(
            model_name="inboxitem",
            index=models.Index(
                condition=models.Q(("state", "pending")), fields=["fingerprint"], name="item_fingerprint"
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("archived", False), ("archived_here", False), ("parent_id", "")),
                fields=["parent_id", "tree_updated_at"],
                name="session_open",
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("archived", False), ("archived_here", False), ("parent_id", "")),
                fields=["project", "parent_id", "tree_updated_at"],
                name="session_open_in_project",
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("archived", True), ("archived_here", True), _connector="OR"),
                fields=["parent_id", "tree_updated_at"],
                name="session_archived",
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("finish_announced__gt", 0)), fields=["finish_announced"], name="session_announced"
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("needs_transcript", True)),
                fields=["opened_at", "updated_at"],
                name="session_needs_transcript",
            ),
        ),
        migrations.AddConstraint(
            model_name="grant",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("directory__isnull", True), ("fingerprint__isnull", False)),
                    models.Q(("directory__isnull", False), ("fingerprint__isnull", True)),
                    _connector="OR",
                ),
                name="grant_of_a_call_or_of_edits",
            ),
        ),
        migrations.RemoveIndex(model_name="inboxitem", name="item_kind"),
        migrations.RemoveIndex(model_name="session", name="session_titles"),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(fields=["project", "title", "parent_id", "tree_updated_at"], name="session_titles"),
        ),
    ]
