from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.providers.models import Provider
from siteops_core.sites.ingest.rows import WorkerRow, client_slugs, worker_row


def provider_rows(ctx: Context) -> list[WorkerRow]:
    """An ingest client calls vendors itself, so it gets the credentials unmasked."""
    slugs = client_slugs(ctx)
    return [
        worker_row(
            provider_id=row.provider_id,
            user_id=row.user_id,
            name=row.name,
            provider=slugs.get(row.provider, row.provider),
            status="active",
            details={},
            credentials=[{"name": name, "value": value} for name, value in row.credentials.items()],
            configurations=[],
            created_at=row.created_at,
            updated_at=row.updated_at,
        )
        for row in ctx.db.scalars(select(Provider).order_by(Provider.provider_id))
    ]
