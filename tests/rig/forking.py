"""Runs a Python command in a fork of a process that has already imported our code, at a fifth of the cost.

The command still has a process, an environment and settings to itself.
"""

import gc
import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import tempfile

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["tests.rig.preloaded"])


def can_fork(args, env):
    """Whether this is our own Python, with no variable that it would read only as it starts."""
    is_python = args[0] == sys.executable and args[1] in ("-m", "-c")
    return is_python and not any(name.startswith(("PYTHON", "LD_")) for name in env)


class Fork:
    """As much of `subprocess.Popen` as the tests use. `stdout` and `stderr` are open files that have a name."""

    def __init__(self, args, *, cwd, env, stdout, stderr):
        self.args = args
        self._process = CONTEXT.Process(target=_become, args=(args, cwd, env, stdout.name, stderr.name), daemon=True)
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self._process.kill()


def _become(args, cwd, env, stdout, stderr):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for descriptor, path in ((1, stdout), (2, stderr)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), descriptor)
    sys.stdout.reconfigure(encoding="utf-8", write_through=False)
    # Collecting what was inherited would copy every page of it.
    gc.freeze()

    _, option, program, *words = args
    sys.argv = [option, *words]
    if option == "-m":
        runpy.run_module(program, run_name="__main__")
    else:
        exec(program, {"__name__": "__main__"})
