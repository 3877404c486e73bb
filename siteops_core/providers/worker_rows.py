from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.ingest.rows import GatheringProviderRows, worker_row
from siteops_core.providers.models import Provider


@subscriber
def gather_providers(ctx: Context, event: GatheringProviderRows) -> None:
    """An ingest client calls vendors itself, so it gets the credentials unmasked."""
    event.providers.extend(
        worker_row(
            provider_id=row.provider_id,
            user_id=row.user_id,
            name=row.name,
            provider=row.provider,
            status="active",
            details={},
            credentials=[{"name": name, "value": value} for name, value in row.credentials.items()],
            configurations=[],
            created_at=row.created_at,
            updated_at=row.updated_at,
        )
        for row in ctx.db.scalars(select(Provider).order_by(Provider.provider_id))
    )
