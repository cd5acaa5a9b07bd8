import ast
from pathlib import Path

import inbox

# Highest first. A part may import from its own layer and from those below it.
LAYERS = [
    {"management", "testing", "server", "demo", "apps", "urls"},
    {"web", "api", "workers", "mcp"},
    {"sync", "decisions", "control", "talk", "safeguards", "accounts", "upkeep", "notifications", "waiting"}
    | {"queries", "projection"},
    {"store"},
    {"models", "migrations"},
    {"items", "permissions"},
    {"sources"},
    {"events"},
]


def depth(part):
    return next((index for index, layer in enumerate(LAYERS) if part in layer), len(LAYERS))


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((prefix + alias.name).split(".") for alias in node.names)


def test_imports_point_one_way():
    root = Path(inbox.__file__).parent
    upward = [
        f"{path.relative_to(root)} imports {'.'.join(name)}"
        for path in root.rglob("*.py")
        for name in imports(path)
        if name[0] == "inbox" and depth(name[1]) < depth(path.relative_to(root).parts[0].removesuffix(".py"))
    ]
    assert upward == []
