"""PostgreSQL, Redis and nginx of a test's own: each in a temporary folder, on a free loopback port."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest

from tests.rig.ports import free_port
from tests.rig.wait import until

# Debian keeps these off a user's PATH.
FOLDERS = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), os.environ["PATH"], "/usr/sbin"]
# PostgreSQL refuses to run as root, and the others have no need to.
USER = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


def program(name, package):
    """Its path. Without it the test is left out, except in CI."""
    if path := shutil.which(name, path=os.pathsep.join(map(str, FOLDERS))):
        return path
    lacking = f"{name} is not installed; `apt-get install {package}` adds it."
    return pytest.fail(lacking) if os.environ.get("CI") == "true" else pytest.skip(lacking)


class Service:
    ending = signal.SIGTERM

    def __init__(self):
        self.program = program(self.name, self.package)
        self.port = free_port()
        self.process = None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix=f"sessionsite-{self.name}-"))
        self.options = {"cwd": self.folder, "env": {"LANG": "C.UTF-8"}, "stdin": subprocess.DEVNULL, **USER}
        if USER:
            os.chown(self.folder, USER["user"], USER["group"])
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        """Fill the folder, before the first start."""

    def run(self, *command):
        result = subprocess.run(command, capture_output=True, text=True, **self.options)
        assert result.returncode == 0, result.stderr

    def start(self):
        """On the same port and data as before."""
        log = self.folder / "service.log"
        with log.open("ab") as output:
            command = [self.program, *map(str, self.arguments())]
            self.process = subprocess.Popen(command, stdout=output, stderr=output, **self.options)

        def ready():
            if self.process.poll() is not None:
                raise RuntimeError(f"{self.name} exited:\n{log.read_text()}")
            with suppress(OSError, psycopg.OperationalError), self.connect():
                return True

        until(ready, 60, message=f"{self.name} to answer")

    def stop(self):
        if self.process:
            self.process.send_signal(self.ending)
            self.process.wait(60)

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port))


class Postgres(Service):
    name, package = "postgres", "postgresql"
    ending = signal.SIGINT  # which does not wait for clients to leave

    def prepare(self):
        self.password = secrets.token_hex()
        (self.folder / "password").write_text(self.password)
        (self.folder / "password").chmod(0o644)
        flags = "--pgdata=data --username=site --pwfile=password --auth=scram-sha-256 --no-sync"
        self.run(program("initdb", self.package), *flags.split())

    def arguments(self):
        return ["-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", "", "-F"]

    def url(self, database):
        return f"postgres://site:{self.password}@127.0.0.1:{self.port}/{database}"

    def connect(self):
        return psycopg.connect(self.url("postgres"), autocommit=True)

    def new_database(self, copy_of=None):
        """The address of an empty one, or of a copy of the one at that address."""
        template = copy_of.rpartition("/")[2] if copy_of else "template1"
        name = f"site_{secrets.token_hex(4)}"
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)


class Redis(Service):
    name = package = "redis-server"

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def arguments(self):
        return ["--bind", "127.0.0.1", "--port", self.port, "--save", ""]


class Nginx(Service):
    """Set `block`, the inside of `http`, before entering. It may name cert.pem and key.pem, made for `host`."""

    name = package = "nginx"
    host = "example.test"

    def prepare(self):
        request = (
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
            f" -subj /CN={self.host} -addext subjectAltName=DNS:{self.host},IP:127.0.0.1"
        )
        self.run(program("openssl", "openssl"), *request.split())
        paths = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        config = self.folder / "nginx.conf"
        config.write_text(f"daemon off; pid nginx.pid; events {{}} http {{ access_log off; {paths}\n{self.block}}}")
        config.chmod(0o644)

    def arguments(self):
        return ["-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]
