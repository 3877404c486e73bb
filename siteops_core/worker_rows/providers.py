from siteops_core.base.context import Context
from siteops_core.ingest.rows import GatheringProviderRows, WorkerRow, client_slugs


def provider_rows(ctx: Context) -> list[WorkerRow]:
    ctx.publish(gathered := GatheringProviderRows())
    slugs = client_slugs(ctx)
    return [row | {"provider": slugs.get(row["provider"] or "", row["provider"])} for row in gathered.providers]
