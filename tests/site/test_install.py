"""The program as it is installed, away from the checkout."""

import shutil
import subprocess
import sys
import sysconfig

import httpx
import pytest

from tests.support.sites import ROOT, embedded_site


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The files that a commit would hold, as a repository of their own."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        run("git", *command, cwd=folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_main_job(repository, tmp_path, source):
    wanted = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, repository)
        (wanted,) = tmp_path.glob("*.whl")
    target = tmp_path / "installed"
    pip = (sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation")
    run(*pip, "--target", target, wanted)

    # -S leaves out the link to the checkout, while the dependencies are shared.
    path = f"{target}:{sysconfig.get_path('purelib')}"
    program = (sys.executable, "-S", target / "bin/wizardlab")
    with embedded_site(tmp_path, program=program, PYTHONPATH=path) as site:
        name, _ = site.study(wizard="extractive")
        assert site.simulate(name, "--dialogues", 1)["completed"] == 1
        assert httpx.get(f"{site.url}static/live/page.js", trust_env=False).is_success
