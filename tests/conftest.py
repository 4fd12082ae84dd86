import os
from pathlib import Path

import oracles
import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

import clipbpe_explained as bpe

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("EXAMPLES", "200")),
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
# Hypothesis also draws on the constants in whichever of our modules are loaded. That would make
# a test's examples depend on which tests ran before it.
providers._get_local_constants = providers.Constants


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """In CI, a skipped test is a failed test."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"No test may skip in CI: {report.longrepr}"
    return report


def pytest_generate_tests(metafunc):
    """`corpus` is our own cases, and each file named in CORPORA (separated as in PATH)."""
    if "corpus" in metafunc.fixturenames:
        named = filter(None, os.environ.get("CORPORA", "").split(os.pathsep))
        paths = [oracles.CASES_FILE, *map(Path, named)]
        metafunc.parametrize("corpus", paths, ids=[path.name for path in paths])


@pytest.fixture(scope="session")
def tok():
    return bpe.ClipTokenizer()


@pytest.fixture(scope="session")
def original():
    return oracles.original_module().SimpleTokenizer()
