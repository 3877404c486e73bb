"""Copies between environments."""

from tests.access import Sample

SAMPLES = {
    "POST /sites/environments/push": Sample(
        {"source_environment_id": "{environment_id}", "target_environment_id": "{staging_id}"}
    ),
}
