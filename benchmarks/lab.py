"""A real server on the 346k corpus, and what its processes use, for the load benchmarks."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil

from benchmarks.wizard_data import data
from inference.knowledge.build import build
from tests.support.sites import embedded_site, scaled_site

MODES = {"embedded": embedded_site, "scaled": scaled_site}
REGISTER = (
    "CorpusVersion.objects.create(name='leads', number=1, folder='leads', documents=0, passages=0)"
)


@contextmanager
def lab(mode: str, corpus: Path) -> Iterator[Any]:
    """`corpus` is a folder that keeps the built corpus between runs."""
    if not corpus.exists():
        build([data() / "wikipedia/leads.jsonl.xz"], corpus, openings=True)
    folder = Path(tempfile.mkdtemp())
    try:
        with MODES[mode](folder) as site:
            (folder / "home/corpora/leads").symlink_to(corpus.resolve())
            site.run("shell", "-c", REGISTER)
            yield site
    finally:
        shutil.rmtree(folder)


def usage(site: Any) -> dict[str, tuple[float, float]]:
    """Each part's processor seconds so far, and its own megabytes, apart from mapped files."""
    others = ("worker", "postgres", "redis", "proxy")
    parts = {"web": site.webs} | {n: [getattr(site, n)] for n in others if hasattr(site, n)}
    found = {}
    for name, started in parts.items():
        seconds = megabytes = 0.0
        for parent in (psutil.Process(one.process.pid) for one in started):
            for process in (parent, *parent.children()):
                try:
                    memory, times = process.memory_info(), process.cpu_times()
                except psutil.NoSuchProcess:
                    continue
                seconds += sum(times[:4])
                megabytes += (memory.rss - memory.shared) / 1e6
        found[name] = seconds, megabytes
    return found
