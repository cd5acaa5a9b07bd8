import pytest

from inbox import clock
from inbox.accounts import access, revocations
from inbox.models import Token
from inbox.refusals import Refusal


@pytest.fixture(autouse=True)
def data_folder(db, settings, tmp_path):
    settings.DATA = tmp_path


def test_a_restore_that_is_cut_off_and_run_again_revives_nothing():
    secret = access.new_token("operator")
    Token.objects.update(revoked_at=clock.now())
    with pytest.raises(KeyboardInterrupt), revocations.set_aside():
        Token.objects.update(revoked_at=0)  # as the backup has it
        raise KeyboardInterrupt
    with revocations.set_aside():
        pass

    revocations.apply_waiting()

    assert access.find(secret, Token.Kind.API) is None
    assert not revocations.waiting_file().exists()


def test_a_restore_that_is_refused_ends_no_access_even_if_the_database_is_damaged(monkeypatch):
    secret = access.new_token("operator")
    monkeypatch.setattr(revocations, "read_current", lambda: None)
    with pytest.raises(Refusal), revocations.set_aside():
        raise Refusal("The disk is full.")

    revocations.apply_waiting()

    assert access.find(secret, Token.Kind.API)
