"""The releases of OpenCode and Claude Code that we test against, fetched once with npm into the user's cache folder."""

import fcntl
import platform
import shutil
import subprocess

from platformdirs import user_cache_path

PLATFORM = f"{platform.system().lower()}-{'x64' if platform.machine() == 'x86_64' else 'arm64'}"
RELEASES = {1: (f"opencode-{PLATFORM}", "1.19.5"), 2: (f"@opencode/cli-{PLATFORM}", "2.2.5")}
CLAUDE_CODE = (f"@anthropic-ai/claude-code-{PLATFORM}", "2.1.358")


def binary(major):
    return _package("opencode-rig", *RELEASES[major]) / "bin" / "opencode"


def claude_binary():
    return _package("claude-rig", *CLAUDE_CODE) / "claude"


def _package(cache_name, package, version):
    cache = user_cache_path(cache_name, ensure_exists=True)
    folder = cache / version
    # Parallel test workers all ask at once.
    with open(cache / f"{version}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            _install(f"{package}@{version}", folder)
    return folder / "node_modules" / package


def _install(release, folder):
    if not shutil.which("npm"):
        raise RuntimeError('These tests fetch agents with npm. Install npm, or leave them out with -m "not real".')
    # Renamed only when whole, so that an interrupted download is never taken for a release.
    partial = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    subprocess.run(["npm", "install", "--ignore-scripts", "--loglevel=error", "--prefix", partial, release], check=True)
    partial.rename(folder)


if __name__ == "__main__":
    for major in RELEASES:
        binary(major)
    claude_binary()
