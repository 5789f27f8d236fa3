import pytest
from hypothesis import HealthCheck, settings

from harness import scratch_project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=10,
                          suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture
def project():
    with scratch_project() as made:
        yield made
