"""The files in deploy/, checked by the programs that read them. No container is started."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import yaml

from tests.support.services import Process, eventually, free_port, program
from tests.support.sites import ROOT, Web, scaled_lab

DEPLOY = ROOT / "deploy"


def compose_services(folder):
    shutil.copytree(DEPLOY, folder / "deploy")
    (folder / "deploy/.env").write_text("DOMAIN=lab.example\nPOSTGRES_PASSWORD=secret\n")
    command = [program("docker-compose"), "--profile", "gpu", "config"]
    done = subprocess.run(command, cwd=folder / "deploy", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)["services"]


def test_the_compose_files_commands_serve_a_study_through_its_tls_proxy(tmp_path):
    services, port = compose_services(tmp_path), free_port()
    assert services.keys() == {"web", "worker", "models", "gpu", "postgres", "redis", "proxy"}
    with scaled_lab(tmp_path) as site, ExitStack() as stack:
        site.url, inner = f"https://localhost:{port}/", free_port()
        site.environment["WIZARDLAB_PUBLIC_URL"] = site.url
        serve = services["web"]["command"].replace("8000", str(inner))
        serve = serve.replace("0.0.0.0", "127.0.0.1")
        stack.callback(site.start(Web, *serve.split(), port=inner).stop)
        for name in ("worker", "models"):
            stack.callback(site.start(Process, *services[name]["command"].split()).stop)

        # For localhost, Caddy signs the certificate itself.
        alone = "admin off\nskip_install_trust\nauto_https disable_redirects\n"
        alone += "default_bind 127.0.0.1\n"
        (tmp_path / "Caddyfile").write_text(f"{{\n{alone}}}\nimport {DEPLOY / 'Caddyfile'}\n")
        given = {"DOMAIN": f"localhost:{port}", "UPSTREAMS": f"127.0.0.1:{inner}"}
        given |= dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(tmp_path))
        command = [program("caddy"), "run"]
        caddy = Process(command, tmp_path / "caddy.log", port, env=os.environ | given, cwd=tmp_path)
        stack.callback(caddy.stop)
        eventually(lambda: list(tmp_path.glob("caddy/certificates/*/*/*.crt")))
        site.environment["SSL_CERT_FILE"] = str(tmp_path / "caddy/pki/authorities/local/root.crt")

        name, link = site.study(wizard="extractive", min_turns=2)
        assert link.startswith(site.url)
        assert site.simulate(name, "--dialogues", 2)["completed"] == 2
        assert "FAIL" not in site.run("doctor")


def test_systemd_accepts_the_units(tmp_path):
    installed = str(Path(sys.executable).with_name("wizardlab"))
    for unit in (DEPLOY / "systemd").iterdir():
        text = unit.read_text().replace("/opt/wizardlab/bin/wizardlab", installed)
        (tmp_path / unit.name).write_text(text)
    units = [tmp_path / f"wizardlab-{name}.service" for name in ("web@8001", "worker@knowledge")]
    done = subprocess.run([program("systemd-analyze"), "verify", *units], capture_output=True)
    assert done.returncode == 0 and b"wizardlab" not in done.stderr, done.stderr
