"""A new SQLite database is made from a stored schema, which must give what the migrations give."""

from tests import new_database
from tests.rig.site import Site


def test_a_new_database_is_the_same_as_one_that_was_migrated():
    site = Site()
    try:
        site.run("token")
        assert sorted(new_database.statements(site)) == sorted(new_database.after_migrating())
    finally:
        site.close()
