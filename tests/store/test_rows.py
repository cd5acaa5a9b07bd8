import pytest

from inbox.accounts import access
from inbox.control import prompts
from inbox.models import Budget, Entry, InboxItem, Message, Server, Session, Site, Token
from inbox.safeguards import budgets
from inbox.store import rows
from inbox.store.rows import where

pytest_plugins = ["tests.world"]


def typed(row):
    return {name: (type(value), value) for name, value in vars(row).items() if name != "_state"}


@pytest.mark.parametrize("model", [Entry, InboxItem, Message, Budget, Server, Session, Site])
def test_prepared_sql_reads_the_same_values_and_types_as_the_orm(world, model):
    world.start("a")
    world.ask("a", "per_1", "echo '100%s' “é”")
    prompts.send_message("a", "Hello", "owner")
    budgets.set_budget("2.50", "owner", session_id="a")
    expected = [typed(row) for row in model.objects.order_by("id")]
    assert expected
    assert [typed(row) for row in where(model, "true ORDER BY id")] == expected


def test_a_row_comes_with_its_related_rows_in_one_query(db, django_assert_num_queries):
    secret = access.new_token("operator")
    with django_assert_num_queries(1):
        token = rows.one_with_related(Token, ("user", "server"), "hash = %s", access.digest(secret))
        assert (token.role, token.user.username, token.user.is_staff, token.server) == ("operator", "owner", True, None)
    assert rows.one_with_related(Token, ("user",), "hash = %s", "none") is None
