"""The command as a new user meets it: finding servers, mistakes, and Ctrl-C."""

from importlib.metadata import version

import pytest
from django.core.management import get_commands

from tests.rig.ports import free_port, reserve_port
from tests.rig.wait import until

pytestmark = pytest.mark.cold_start


def complaint(site, *args):
    result = site.attempt(*args)
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    return line


def test_help_and_version_speak_of_sessionsite(new_site):
    site = new_site(start=False)
    assert site.run("--version") == version("sessionsite")
    listed = {line.split()[0] for line in site.run("--help").splitlines() if line.startswith("  ")}
    assert listed == {name for name, app in get_commands().items() if app == "inbox"} - {"runserver"}
    assert "--opencode" in site.run("serve", "--help")


def test_a_service_and_a_server_that_start_later_are_found_and_followed_together(new_opencode, new_site):
    servers = new_opencode(1, boot=False, password=None), new_opencode(2, boot=False, service=True)
    site = new_site(env=servers[0].discovery | servers[1].discovery)
    assert site.trees() == []
    for oc in servers:
        oc.boot()
        oc.start("Root", oc.shell("touch found"))

    for item in site.wait_inbox(2):
        assert site.decide(item, "allow").status_code == 200
    until(lambda: all((oc.directory / "found").exists() for oc in servers))
    assert servers[1].password not in site.log


def test_addresses_are_taken_as_people_type_them_and_ctrl_c_ends_quietly(oc1, oc2, new_site):
    roots = {oc.start("Root", oc.shell("touch a")) for oc in (oc1, oc2)}
    typed = f"127.0.0.1:{oc1.port}", f"  {oc2.url}/ ", f"HTTP://localhost:{oc2.port}"
    site = new_site(*typed, env={"SESSIONSITE_OPENCODE_PASSWORD": oc1.password})
    assert {item["session_id"] for item in site.wait_inbox(2)} == roots
    until(lambda: site.log.count("Following OpenCode") == 2)

    before = site.log
    assert site.stop() == 0
    assert site.log == before


def test_a_server_that_cannot_be_followed_gets_one_sentence(oc1, oc2, new_site):
    with reserve_port() as unused:
        nowhere = f"http://127.0.0.1:{unused.getsockname()[1]}"
        other = oc1.model.url
        site = new_site(oc1.url, oc2.url, nowhere, other, env={"SESSIONSITE_OPENCODE_PASSWORD": "not-the-one"})
        sentences = [
            f"OpenCode at {oc1.url} refused the password;",
            f"OpenCode at {oc2.url} refused the password;",
            f"Nothing answers at {nowhere};",
            f"What answers at {other} is not OpenCode;",
        ]
        until(lambda: all(sentence in site.log for sentence in sentences))
        assert site.stop() == 0
    assert [site.log.count(sentence) for sentence in sentences] == [1] * 4
    assert "not-the-one" not in site.log


@pytest.mark.sqlite
def test_a_start_that_cannot_work_gets_one_sentence(new_site):
    site = new_site()
    assert site.data.stat().st_mode & 0o077 == 0
    serve = "--no-browser", "--port", free_port()
    assert "choose another --port" in complaint(site, "--no-browser", "--port", site.port)
    assert "not a web address" in complaint(site, *serve, "--opencode", "my server")
    assert "already serves" in complaint(site, *serve)
    assert "not a port" in complaint(site, "runserver", *serve, "localhost:80a")

    (site.home / "file").touch()
    (site.home / "damaged").mkdir()
    (site.home / "damaged" / "sessionsite.sqlite3").write_text("not a database " * 100)
    for folder in ("file", "file/below", "damaged"):
        site.env["SESSIONSITE_DATA"] = str(site.home / folder)
        assert "Cannot use the data folder" in complaint(site, *serve)


def test_an_api_address_works_with_a_trailing_slash(new_site):
    site = new_site()
    assert site.api.get("/api/trees/").json() == {"items": [], "count": 0}
    assert site.api.get("/healthz/").status_code == 200
