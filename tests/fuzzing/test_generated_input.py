"""Every route gets input that schemathesis makes from the OpenAPI document, the same on each run.

FUZZ_EXAMPLES=100 makes it a longer search.
"""

import os
from contextlib import ExitStack

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.specs.openapi.checks import response_schema_conformance

from tests.access.rows import Rows
from tests.access.tenants import Tenant
from tests.access.test_access import SAMPLES  # noqa: F401  Importing it declares the records.
from tests.harness.names import only_loopback_resolves  # noqa: F401

SHARES = 4
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 4))


@pytest.mark.one_database
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("share", range(SHARES))
@pytest.mark.slow
def test_no_input_gives_a_500_or_a_reply_that_breaks_its_schema(siteops, request, share):
    siteops.configure(wait_seconds=0.001)
    schema = schemathesis.openapi.from_wsgi("/v1/openapi.json", siteops.wsgi)
    operations = [found.ok() for found in schema.get_all_operations()][share::SHARES]
    faults = {}
    with ExitStack() as cleanup, Rows(siteops.installation.database.engine) as rows:
        records = Tenant("fuzzed", siteops, request.getfixturevalue, cleanup).values
        rows.keep()

        def try_out(case):
            case.path_parameters |= {name: records[name] for name in case.path_parameters.keys() & records.keys()}
            response = case.call(headers=siteops.admin.headers)
            rows.undo()
            try:
                assert response.status_code != 500, response.text
                case.validate_response(response, checks=[response_schema_conformance])
            except (AssertionError, BaseExceptionGroup) as fault:
                reasons = "; ".join(map(str, getattr(fault, "exceptions", [fault])))
                faults[case.operation.label] = f"{reasons[:600]} for {case.query} {case.body!r:.300}"

        limits = {"phases": [Phase.generate], "suppress_health_check": list(HealthCheck), "deadline": None}
        seeded = settings(max_examples=EXAMPLES, derandomize=True, database=None, **limits)
        for operation in operations:
            seeded(given(case=operation.as_strategy())(lambda case: try_out(case)))()

    assert operations
    assert not faults, "\n".join(f"{label}: {fault}" for label, fault in faults.items())
