import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = [
    "tests.support.world",
    "tests.support.sites",
    "tests.support.browsers",
    "tests.support.prolific",
    "tests.support.trained",
]

# Beside servers and other tests, torch's threads would mostly wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


# Each lane is one worker, which builds its servers and models once. They mostly wait at
# different times, so four lanes suit two cores.
LANES = {
    "models": ("training", "wizards", "knowledge"),
    "pages": ("browser", "rounds", "statistics"),
    "faults": ("test_faults", "test_backup", "test_paid_study", "test_deploy"),
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        names = {item.path.parent.name, item.path.stem}
        lane = next((lane for lane, own in LANES.items() if names.intersection(own)), "rest")
        item.add_marker(pytest.mark.xdist_group(lane))
    # Otherwise every full collection walks all of torch and Django.
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("WIZARDLAB_DATA", "no-such-folder"))
    if not folder.is_dir():
        pytest.skip("WIZARDLAB_DATA does not name the folder of real data")
    return folder.resolve()
