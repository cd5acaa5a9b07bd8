"""The settings and environment of a test's OpenCode.

Shell commands that start with `touch`, and edits under `src/`, need approval. Subagents may nest and ask.
"""

import os
from pathlib import Path

MODEL = {"limit": {"context": 1_000_000, "output": 8000}, "cost": {"input": 3, "output": 15}}
MODELS = {"scripted": MODEL, "second": MODEL}
# OpenCode goes through its catalogue of every provider's models for each new project, which doubles a test's cost.
NO_MODELS = Path(__file__).with_name("no_models.json")
DISABLED = ["AUTOUPDATE", "MODELS_FETCH", "FREE_MODELS", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE"]
# The runtime's top compiler and its collector's threads never pay off in a test, and double its cost.
SHORT_RUN = {"BUN_JSC_useFTLJIT": "0", "BUN_JSC_numberOfGCMarkers": "1", "BUN_JSC_useConcurrentGC": "0"}


def environment(home, password):
    """Nothing is inherited and every address but loopback meets a dead proxy, so no other host is reached."""
    return {
        "HOME": str(home),
        "PATH": os.defpath,
        "HTTP_PROXY": "http://127.0.0.1:9",
        "HTTPS_PROXY": "http://127.0.0.1:9",
        "NO_PROXY": "127.0.0.1,localhost",
        "npm_config_offline": "true",
        "OPENCODE_MODELS_PATH": str(NO_MODELS),
        "OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS": "true",
        **({"OPENCODE_SERVER_PASSWORD": password} if password else {}),
        **{f"OPENCODE_DISABLE_{name}": "1" for name in DISABLED},
    }


def settings(major, model_url):
    provider = {"baseURL": model_url, "apiKey": "none"}
    return {"model": "rig/scripted", "share": "disabled"} | (_version1 if major == 1 else _version2)(provider)


def _version1(provider):
    rules = {
        "bash": {"*": "allow", "touch *": "ask"},
        "edit": {"*": "allow", "src/*": "ask"},
        "task": "allow",
        "question": "allow",
    }
    return {
        "autoupdate": False,
        "snapshot": False,
        "subagent_depth": 8,
        "permission": rules,
        "agent": {"general": {"permission": rules}},
        "provider": {"rig": {"npm": "@ai-sdk/openai-compatible", "models": MODELS, "options": provider}},
    }


def _version2(provider):
    rules = [
        {"action": "shell", "resource": "*", "effect": "allow"},
        {"action": "shell", "resource": "touch *", "effect": "ask"},
        {"action": "edit", "resource": "src/*", "effect": "ask"},
        {"action": "subagent", "resource": "*", "effect": "allow"},
        {"action": "question", "resource": "*", "effect": "allow"},
    ]
    return {
        "update": "disable",
        "snapshots": False,
        "experimental": {"subagent_depth": 8},
        "permissions": rules,
        "agents": {"general": {"permissions": rules}},
        "providers": {"rig": {"package": "aisdk:@ai-sdk/openai-compatible", "models": MODELS, "settings": provider}},
    }
