import sqlite3
from contextlib import closing

from tests.released.install import install_released
from tests.rig.site import Site

SECOND_ADDRESS = """
    INSERT INTO inbox_rule (kind, project, root_id, subject, value, expires_at, with_commands, failed_at, created_by,
        created_at, revision)
    VALUES ('notify', '', '', 'ntfy', 'ntfy://notices.invalid/older', 0, false, 0, 'bob', 1, 1)
"""


def test_an_upgrade_keeps_each_address_and_what_it_was_told():
    with closing(Site(fork=True)) as site:
        install_released(site)
        with closing(sqlite3.connect(site.data / "sessionsite.sqlite3", isolation_level=None)) as database:
            database.execute(SECOND_ADDRESS)
            reported = database.execute(
                "UPDATE inbox_inboxitem SET notified = true, created_at = 2 WHERE summary = 'touch pending.txt'"
                " RETURNING 'ntfy 2', id, NULL"
            ).fetchall()
            site.run("token")
            addresses = database.execute("SELECT name, url, with_commands FROM inbox_notificationaddress ORDER BY id")
            assert addresses.fetchall() == [
                ("ntfy", "ntfy://notices.invalid/topic", True),
                ("ntfy 2", "ntfy://notices.invalid/older", False),
            ]
            notifications = database.execute(
                "SELECT name, item_id, due_at FROM inbox_notification"
                " JOIN inbox_notificationaddress address ON address.id = address_id"
            )
            assert reported
            assert notifications.fetchall() == reported
