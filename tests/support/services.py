"""Private PostgreSQL, Redis and nginx servers on loopback, which a test may kill."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(check, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"Still not so after {seconds} s"
        time.sleep(0.05)
    return result


def program(name):
    debian = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"))[::-1]), "/usr/sbin"]
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *debian]))
    return found or pytest.skip(f"{name} is not installed")


class Process:
    """A program with its own process group, and its output in a file."""

    stop_signal, crash_signal = signal.SIGTERM, signal.SIGKILL

    def __init__(self, command, log, port=None, **options):
        self.command, self.log, self.port, self.options = command, log, port, options
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, stdout=log, stderr=log, start_new_session=True, **self.options
            )
        eventually(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, self.log.read_text()

    def answers(self):
        with socket.socket() as probe:
            return self.port is None or probe.connect_ex(("127.0.0.1", self.port)) == 0

    def kill(self):
        self.process.send_signal(self.crash_signal)
        self.process.wait()

    def stop(self):
        self.process.send_signal(self.stop_signal)
        try:
            self.process.wait(15)
        except subprocess.TimeoutExpired:
            self.kill()


class Redis(Process):
    def __init__(self, folder):
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        command = [
            program("redis-server"),
            "--bind",
            "127.0.0.1",
            "--port",
            str(port),
            "--save",
            "",
        ]
        super().__init__(command, folder / "redis.log", port, cwd=folder)


class Postgres(Process):
    stop_signal, crash_signal = signal.SIGINT, signal.SIGQUIT

    def __init__(self, folder):
        initdb, server, port = program("initdb"), program("postgres"), free_port()
        self.url = f"postgresql://lab@127.0.0.1:{port}/postgres"
        self.data = Path(tempfile.mkdtemp(prefix="wizardlab-postgres-"))
        user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL will not run as root.
        if user:
            shutil.chown(self.data, user)
        options = {"user": user, "cwd": self.data}
        create = [initdb, "-D", ".", "-U", "lab", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(create, check=True, capture_output=True, **options)
        command = [server, "-D", ".", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        super().__init__(command, folder / "postgres.log", port, **options)

    def answers(self):
        check = [program("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        return subprocess.run(check).returncode == 0

    def remove(self):
        self.stop()
        shutil.rmtree(self.data)


NGINX = """
daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events {{ worker_connections 8192; }}
http {{
  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
  uwsgi_temp_path uwsgi; scgi_temp_path scgi;
  {site}
}}
"""


class Nginx(Process):
    def __init__(self, folder, port, upstreams):
        site = (Path(__file__).parents[2] / "deploy/nginx.conf").read_text()
        for shipped, ours in zip((8080, 8001, 8002), (port, *upstreams), strict=True):
            site = site.replace(f":{shipped}", f":{ours}")
        (folder / "nginx.conf").write_text(NGINX.format(site=site))
        command = [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        super().__init__(command, folder / "nginx.log", port)
