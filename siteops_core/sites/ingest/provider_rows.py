from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.providers.models import Provider
from siteops_core.sites.ingest.rows import GatheringProviderRows, WorkerRow, client_slugs, worker_row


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


def provider_rows(ctx: Context) -> list[WorkerRow]:
    ctx.publish(gathered := GatheringProviderRows())
    slugs = client_slugs(ctx)
    return [row | {"provider": slugs.get(row["provider"] or "", row["provider"])} for row in gathered.providers]
