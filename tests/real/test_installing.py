"""The product as a user installs it: in a new folder and environment, with nothing of the checkout in reach."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.rig.demo import card, open_demo, row

ROOT = Path(__file__).parents[2]


def run(*args, cwd, env=None):
    result = subprocess.run(args, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert result.returncode == 0, f"{args} failed:\n{result.stdout}"
    return result.stdout


def wheel(folder):
    run("uv", "build", "--wheel", "--out-dir", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A new repository, so that changes which are not yet committed are tested too."""
    # Within a git hook, these would point at the checkout's own repository.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    run("git", "init", folder, cwd=folder.parent, env=env)
    git = ["git", f"--git-dir={folder}/.git", f"--work-tree={ROOT}", "-c", "user.name=Test", "-c", "user.email=t@test"]
    run(*git, "add", "--all", cwd=ROOT, env=env)
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "-m", "Snapshot", cwd=ROOT, env=env)
    return f"git+{folder.as_uri()}"


def installed_files(package, folder):
    run("uv", "pip", "install", "--python", sys.executable, "--no-deps", "--target", folder, package, cwd=folder.parent)
    files = [file for name in ("inbox", "sessionsite") for file in (folder / name).rglob("*") if file.is_file()]
    return {file.relative_to(folder): file.read_bytes() for file in files}


@pytest.mark.long
def test_a_new_install_passes_the_documented_suite_and_serves_the_demo(tmp_path, new_site, browser):
    from_wheel = wheel(tmp_path / "wheel")
    from_git = git_url(tmp_path / "repository")
    assert installed_files(from_wheel, tmp_path / "one") == installed_files(from_git, tmp_path / "other")

    programs = tmp_path / "venv/bin"
    run("uv", "venv", "--python", sys.executable, "venv", cwd=tmp_path)
    run("uv", "pip", "install", "--python", programs / "python", from_git, "pytest-django", cwd=tmp_path)
    site = new_site(command="demo", program=[programs / "sessionsite"], start=False, env={"PATH": str(programs)})

    manual = (ROOT / "docs/testing.md").read_text()
    for name, text in re.findall(r"```(?:python|ini)\n# (\S+)\n(.*?)```", manual, re.DOTALL):
        (site.home / name).write_text(text)
    commands = "".join(re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)).splitlines()
    assert {"pytest", "sessionsite"} <= {command.split()[0] for command in commands}
    for command in commands:
        assert re.search(r"[1-9]\d* passed|Ran [1-9]", run(*command.split(), cwd=site.home, env=site.env))
    assert not site.data.exists()

    page = open_demo(browser, site.start())
    expect(card(page, "Port the cart")).to_have_css("border-top-style", "solid")
    card(page, "Fix rounding in invoices").get_by_role("button", name="Allow").first.click()
    expect(row(page, "Fix rounding in invoices")).to_contain_text("finished")
    assert browser.console_errors == []
    assert site.stop() == 0
