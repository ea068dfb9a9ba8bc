"""The installed program on a home of its own, as a user runs it."""

import itertools
import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest
import tomli_w

from tests.support.services import Nginx, Postgres, Process, Redis, free_port

ROOT = Path(__file__).parents[2]


class Web(Process):
    def answers(self):
        try:
            return httpx.get(f"http://127.0.0.1:{self.port}/healthz", trust_env=False).is_success
        except httpx.TransportError:
            return False


class Admin:
    """A signed-in admin, over HTTP."""

    def __init__(self, site):
        self.http = httpx.Client(
            base_url=site.url, follow_redirects=True, trust_env=False, timeout=60
        )
        self.http.get(site.run("staff", "link"))

    def page(self, path, form=None):
        from wizardlab.simulator.browser import Page  # It needs Django, which benchmarks lack.

        page = Page(path, 200, self.http.get(path).raise_for_status().text)
        if form:
            page.root = page.root.find(f".//form{form}")
        return page

    def press(self, path, **form):
        token = {"csrfmiddlewaretoken": self.http.cookies["wizardlab_csrf"]}
        return self.http.post(path, data=form | token).raise_for_status()


class Site:
    bearer = None

    def __init__(self, folder, program=(sys.executable, ROOT / "manage.py"), **environment):
        self.folder, self.program = folder, list(program)
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith(("DJANGO", "DATABASE"))
        }
        self.environment = inherited | {"WIZARDLAB_HOME": str(folder / "home"), **environment}
        self.names = (f"study-{number}" for number in itertools.count())

    def attempt(self, *args, **options):
        command = [*self.program, *map(str, args)]
        options |= {"env": self.environment, "cwd": self.folder, "timeout": 3600}
        return subprocess.run(command, capture_output=True, text=True, **options)

    def run(self, *args):
        done = self.attempt(*args)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def error(self, *args):
        done = self.attempt(*args)
        assert done.returncode != 0 and not done.stdout and "Traceback" not in done.stderr, done
        return done.stderr

    def start(self, kind, *args, port=None):
        log = self.folder / f"{args[0]}-{port}.log"
        return kind([*self.program, *args], log, port, env=self.environment, cwd=self.folder)

    def serve(self, *args):
        port = free_port()
        return self.start(Web, "serve", "--port", str(port), *args, port=port)

    def study(self, **settings):
        """The name and link of a new, open study."""
        name = next(self.names)
        (self.folder / "study.toml").write_text(
            tomli_w.dumps({"name": name, "practice": False, **settings})
        )
        self.run("study", "create", "study.toml")
        return name, self.run("study", "open", name)

    def simulate(self, name, *args):
        return json.loads(self.run("study", "simulate", name, "--url", self.url, "--json", *args))

    def metrics(self):
        """Each sample by its name and labels, as Prometheus would write them."""
        self.bearer = self.bearer or {"Authorization": f"Bearer {self.run('metrics-token')}"}
        page = httpx.get(f"{self.url}metrics", headers=self.bearer, trust_env=False, timeout=60)
        lines = [line.rpartition(" ") for line in page.raise_for_status().text.splitlines()]
        return {name: float(value) for name, _, value in lines if not name.startswith("#")}

    def export(self, name, *args):
        self.run("dialogues", "export", name, "--format", "jsonl", "--out", "out.jsonl", *args)
        return [json.loads(line) for line in (self.folder / "out.jsonl").open()]

    def admin(self):
        return Admin(self)

    def logs(self):
        return "".join(log.read_text() for log in self.folder.glob("[sw]*.log"))


@contextmanager
def embedded_site(folder, **options):
    site = Site(folder, **options)
    site.webs = [site.serve()]
    site.url = f"http://127.0.0.1:{site.webs[0].port}/"
    try:
        yield site
    finally:
        site.webs[0].stop()


@contextmanager
def scaled_lab(folder):
    """PostgreSQL and Redis, with no wizardlab running on them."""
    with ExitStack() as stack:
        stack.callback((postgres := Postgres(folder)).remove)
        stack.callback((redis := Redis(folder)).stop)
        site = Site(folder, DATABASE_URL=postgres.url, REDIS_URL=redis.url)
        site.postgres, site.redis = postgres, redis
        yield site


@contextmanager
def scaled_site(folder):
    """Two web processes and a worker, behind nginx under a sub-path."""
    with scaled_lab(folder) as site, ExitStack() as stack:

        def kept(process):
            stack.callback(process.stop)
            return process

        port = free_port()
        site.url = f"http://127.0.0.1:{port}/lab/"
        site.webs = [kept(site.serve("--public-url", site.url)) for _ in range(2)]
        site.worker = kept(site.start(Process, "worker"))
        site.proxy = kept(Nginx(folder, port, [web.port for web in site.webs]))
        yield site


@pytest.fixture
def empty(tmp_path):
    """An empty home, with no server."""
    return Site(tmp_path)


@pytest.fixture(scope="session")
def embedded(tmp_path_factory):
    with embedded_site(tmp_path_factory.mktemp("embedded")) as site:
        yield site


@pytest.fixture(scope="session")
def scaled(tmp_path_factory):
    with scaled_site(tmp_path_factory.mktemp("scaled")) as site:
        yield site


@pytest.fixture(params=["embedded", "scaled"])
def site(request):
    return request.getfixturevalue(request.param)
