import time
from typing import Any

from django.db import migrations

THIRTY_DAYS = 30 * 24 * 3600 * 1000


def expire_sign_ins(apps: Any, schema_editor: Any) -> None:
    """Counted from now, so that an upgrade signs nobody out."""
    sign_ins = apps.get_model("inbox", "Token").objects.using(schema_editor.connection.alias)
    sign_ins.filter(kind="browser", expires_at=0).update(expires_at=time.time_ns() // 1_000_000 + THIRTY_DAYS)


class Migration(migrations.Migration):
    dependencies = [("inbox", "0002_notification_addresses")]

    operations = [migrations.RunPython(expire_sign_ins, migrations.RunPython.noop)]
