"""Makes a site send through a domain's sender, by one must-use plugin."""

from dataclasses import asdict
from pathlib import Path

from pydantic import BaseModel
from sqlalchemy import delete, select

from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Forbidden, Invalid, NotFound, Problem
from siteops_core.base.secrets import random_token
from siteops_core.domains.mail.claims import mail_lock
from siteops_core.domains.mail.models import MailDeployment, MailName
from siteops_core.domains.mail.senders import sending_of
from siteops_core.domains.mail.sending_schemas import Deployment
from siteops_core.domains.models import Domain
from siteops_core.domains.schemas import ConnectedSite
from siteops_core.jobs.models import Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.results import result_of
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Work
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sites.access import reach_site, reachable
from siteops_core.sites.details import merge_details
from siteops_core.sites.models import PRODUCTION, Environment, Site
from siteops_core.wordpress.caches import purge_caches
from siteops_core.wordpress.mu_plugins import place_mu_plugin, remove_mu_plugin

PLUGIN = Path(__file__).parent / "remote" / "smtp.php"
PURPOSE = "smtp"
FAILURE = "mailgun_deploy_failed"


class Mailer(BaseModel):
    domain_id: int
    domain: str
    sending_name: str
    from_name: str
    host: str
    port: int
    security: str
    login: str
    password: str


def smtp_login(claim: MailName) -> str:
    return f"siteops-{claim.domain_id}@{claim.name}"


def deploy(ctx: Context, domain: Domain, sent: Deployment) -> str:
    environment = _environment(ctx, sent)
    with mail_lock(ctx, domain):
        claim, driver = sending_of(ctx, domain)
        if not sent.from_name:
            raise Invalid("from_name", "is required", code="from_name_required")
        # Sites that were deployed to earlier hold the password, so it never changes.
        password = claim.smtp_password = claim.smtp_password or random_token(32)
        server = driver.set_smtp_login(claim.name, smtp_login(claim), password)
    names = {"domain": domain.name, "sending_name": claim.name, "from_name": sent.from_name}
    mailer = Mailer(domain_id=domain.domain_id, login=smtp_login(claim), password=password, **names, **asdict(server))
    try:
        return result_of(ctx, place_mailer, mailer, environment)
    except Problem as error:
        if error.code != "cli_error":
            raise
        raise BadRequest(f"{environment.label} sends its mail as before. {error}", code=FAILURE) from None


@operation("deploy-mail", lane=Lane.COMMAND, repeatable=True)
def place_mailer(work: Work, mailer: Mailer) -> str:
    place_mu_plugin(work.connection, PURPOSE, PLUGIN, mailer.model_dump())
    said = f"{work.environment.label} now sends its mail through {mailer.sending_name}"
    with work.writing() as ctx:
        environment = ctx.db.get_one(Environment, work.environment.environment_id)
        ctx.db.execute(delete(MailDeployment).filter_by(environment_id=environment.environment_id))
        ctx.db.add(MailDeployment(environment_id=environment.environment_id, domain_id=mailer.domain_id))
        if environment.is_production:
            merge_details(ctx, environment.site, {"mailgun": mailer.sending_name})
        record(ctx, environment.site.subject, Action.UPDATED, said, environment=environment.environment)
    purge_caches(work)
    return f"{said}."


def deployed_sites(ctx: Context, domain: Domain) -> list[ConnectedSite]:
    named = select(Site.site_id.label("id"), Site.name, Environment.environment).select_from(Site).join(Environment)
    deployed = named.join(MailDeployment).where(MailDeployment.domain_id == domain.domain_id, reachable(ctx.caller))
    return [ConnectedSite.model_validate(row) for row in ctx.db.execute(deployed.order_by(Site.name))]


def withdraw_from_sites(ctx: Context, claim: MailName) -> None:
    """A site that kept a dead login would lose all of its mail."""
    deployed = ctx.db.scalars(select(Environment).join(MailDeployment).filter_by(domain_id=claim.domain_id)).all()
    ctx.db.execute(delete(MailDeployment).filter_by(domain_id=claim.domain_id))
    for site in {each.site for each in deployed}:
        if site.details.get("mailgun") == claim.name:
            merge_details(ctx, site, {}, remove=["mailgun"])
    if deployed:
        start_job(ctx, remove_mailer, None, deployed)


@operation("withdraw-mail", lane=Lane.COMMAND, repeatable=True)
def remove_mailer(work: Work, _: None) -> None:
    with work.reading() as ctx:
        is_deployed_anew = ctx.db.get(MailDeployment, work.environment.environment_id) is not None
    if not is_deployed_anew and remove_mu_plugin(work.connection, PURPOSE):
        work.say("The site sends its mail by its own means again.")
        purge_caches(work)


def _environment(ctx: Context, sent: Deployment) -> Environment:
    try:
        site = reach_site(ctx, sent.site_id)
    except Forbidden as error:
        raise NotFound(error.message, code="site_not_found") from None
    if environment := site.environment(sent.environment or PRODUCTION):
        return environment
    raise NotFound(f"{site.name} has no environment named {sent.environment}.")
