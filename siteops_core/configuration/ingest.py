from siteops_core.base.context import Context
from siteops_core.configuration.reading import global_defaults, shown_configuration
from siteops_core.ingest.commands import Answer, ingest_command


@ingest_command("configuration-get", ignores_site=True)
def send_configuration(ctx: Context) -> Answer:
    return Answer(response="Fetched the configuration.", configurations=shown_configuration(ctx))


@ingest_command("default-get", ignores_site=True)
def send_defaults(ctx: Context) -> Answer:
    return Answer(response="Fetched the defaults.", defaults=global_defaults(ctx).model_dump(mode="json"))
