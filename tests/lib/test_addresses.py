import pytest

from inbox.lib import addresses


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        (" Box:4096/ ", "http://box:4096"),
        ("4096", "http://127.0.0.1:4096"),
        (":4096", "http://127.0.0.1:4096"),
        ("HTTPS://box:443/Sub/", "https://box/Sub"),
        ("[::1]:8080", "http://[::1]:8080"),
    ],
)
def test_an_address_is_taken_as_people_type_it(typed, clean):
    assert addresses.clean(typed) == clean


@pytest.mark.parametrize("typed", ["", "ftp://a", "a b", "a:0", "a:99999", "[", "me:secret@a"])
def test_a_bad_address_is_refused_without_being_repeated(typed):
    with pytest.raises(ValueError, match="address") as refusal:
        addresses.clean(typed)
    assert "secret" not in str(refusal.value)


def test_only_loopback_is_local():
    assert all(addresses.is_local(f"http://{host}:1") for host in ("localhost", "127.0.0.2", "[::1]"))
    assert not any(addresses.is_local(f"http://{host}.example") for host in ("localhost", "127.0.0.1"))
    assert addresses.same("http://localhost:1", "http://127.0.0.1:1")
