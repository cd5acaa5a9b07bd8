"""What a grant for edits inside a directory may pass."""

import pytest

from inbox.decisions.edits import stay_inside
from inbox.items import Permission
from inbox.sources.opencode import tool_calls


@pytest.fixture
def shop(tmp_path):
    shop = tmp_path / "shop"
    for folder in (shop / "src", shop / ".git", tmp_path / "outside"):
        folder.mkdir(parents=True)
    for file in (shop / "src/cart.py", tmp_path / "outside/file"):
        file.touch()
    links = {"out": "../outside", "soft": "../outside/file", "dangling": "../new", "hidden": ".git", "loop": "loop"}
    for name, target in (links | {"near": "src"}).items():
        (shop / name).symlink_to(target)
    (shop / "hard").hardlink_to(tmp_path / "outside/file")
    return shop


def passes(directory, tool="write", action="edit", resources=(), **input):
    description = tool_calls.describe(tool, input, {})
    is_edit = action == "edit" and bool(description.files)
    return stay_inside(Permission(resources=resources, description=description, is_edit=is_edit), str(directory))


def patch(*lines):
    return {"tool": "apply_patch", "patchText": "\n".join(["*** Begin Patch", *lines, "*** End Patch"])}


@pytest.mark.parametrize("path", ["src/cart.py", "new/deep/é x.py", "./a", "near/a", ".gitignore", "opencode/a.py"])
def test_a_path_inside_passes_however_it_is_given(shop, path):
    assert passes(shop, path=path, resources=[path])
    assert passes(shop, tool="edit", filePath=str(shop / path), resources=[str(shop / path)])


@pytest.mark.parametrize(
    "path",
    [
        *("../x", "src/../../x", "../shop-two/x", "..\\x", "out/../x"),
        *("out/new", "soft", "dangling", "hard", "hidden/config", "loop/a"),
        *(".git/hooks/pre-commit", ".GIT/config", "src/.git", ".git./config"),
        *("opencode.json", "src/opencode.jsonc", ".opencode/plugins/a.js", ".config/opencode/plugins/a.js"),
        *(".claude/settings.json", ".mcp.json", ".codex/config.toml", ".cursor/hooks.json", ".gemini/settings.json"),
        *(".vscode/tasks.json", "shop.code-workspace", ".nvim.lua", ".envrc", ".bashrc", "mise.toml"),
        *(".husky/pre-push", ".pre-commit-config.yaml", "lefthook.yml", "githooks/pre-push", "vendor/HEAD"),
    ],
)
def test_a_path_that_leads_outside_or_to_settings_does_not_pass(shop, path):
    assert not passes(shop, path=path)
    assert not passes(shop, filePath=f"{shop}/{path}")


@pytest.mark.parametrize("path", ["~/x", "", "a\0b", " /x", "\ufeff.git/config", "file:///x", None, ["a"]])
def test_a_path_that_opencode_might_read_another_way_does_not_pass(shop, path):
    assert not passes(shop, path=path)


@pytest.mark.parametrize(
    ("directory", "path", "expected"),
    [
        ("shop/.git", "hooks/pre-commit", False),
        ("shop/.opencode", "plugins/a.js", False),
        (".config", "opencode/plugins/a.js", False),
        (".config/opencode", "plugins/a.js", False),
        (".local/share", "sessionsite/a", False),
        (".local/share/opencode/worktree/id/name", "src/a.py", True),
        (".local/share/opencode/worktree/id/name", ".git", False),
        ("shop/.claude", "settings.json", False),
        ("shop/.claude/worktrees/name", "src/a.py", True),
        ("shop/.worktrees/name", "src/a.py", True),
    ],
)
def test_settings_are_guarded_wherever_the_session_stands(tmp_path, directory, path, expected):
    (tmp_path / directory).mkdir(parents=True)
    assert passes(tmp_path / directory, path=path) is expected


@pytest.mark.parametrize("name", ["DATA", "OPENCODE_FOLDER"])
def test_settings_are_guarded_wherever_they_have_been_moved(shop, settings, name):
    setattr(settings, name, shop / "near")
    assert not passes(shop, path="src/plugins/a.js")
    assert passes(shop, path="a.js")


def test_every_file_of_a_patch_must_be_inside_and_so_must_where_it_moves(shop):
    update = "*** Update File: src/cart.py"
    assert passes(shop, **patch(update, "*** Move to: src/basket.py\r", "*** Add File: a", "+a"))
    for line in (
        "Move to: ../x",
        "Move to: out/x",
        "Move to:\ufeff.git/config",
        "Add File: .git/a",
        "Delete File: soft",
    ):
        assert not passes(shop, **patch(update, f"*** {line}")), line
    assert not passes(shop, **patch())


def test_what_opencode_says_it_will_touch_must_be_inside_too(shop):
    for resource in ("../x", ".git/config", str(shop.parent / "x")):
        assert not passes(shop, path="a", resources=[resource]), resource


def test_only_a_known_edit_tool_in_a_directory_that_is_here_passes(shop):
    assert not passes(shop, tool="shell", path="a")
    assert not passes(shop, action="external_directory", path="a")
    assert not passes(shop, path="a", filePath="../x")
    for directory in (shop / "missing", "", "."):
        assert not passes(directory, path="a")
