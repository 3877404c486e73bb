from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import SecretStr
from pyramid.request import Request
from pyramid.response import Response

from siteops_core.base.caller import Scope
from siteops_core.base.counting import Counts
from siteops_core.base.errors import Problem
from siteops_core.base.installation import Installation
from siteops_core.base.secrets import same_secret
from siteops_core.base.settings import SettingsGroup
from siteops_core.base.web.admission import out_of_scope
from siteops_core.monitoring.metrics.families import Families
from siteops_core.organization.users.application_passwords import basic_authentication


class MetricsSettings(SettingsGroup):
    """Metrics"""

    metrics_token: SecretStr = SecretStr("")
    """A bearer token that opens `/metrics` and nothing else. An administrator's credentials open it too."""


def metrics(request: Request) -> Response:
    installation: Installation = request.registry.installation
    if not _may_read(installation, request):
        message = "Send SITEOPS_METRICS_TOKEN as a bearer token, or an administrator's credentials."
        raise Problem(message, code="rest_forbidden", status=401)
    installation.part(Counts).save()
    with installation.reading() as ctx:
        return Response(generate_latest(Families(ctx)), headerlist=[("Content-Type", CONTENT_TYPE_PLAIN_0_0_4)])


def _may_read(installation: Installation, request: Request) -> bool:
    token = installation.configured(MetricsSettings).metrics_token.get_secret_value()
    if token and same_secret(request.headers.get("Authorization", ""), f"Bearer {token}"):
        return True
    with installation.reading() as ctx:
        caller = basic_authentication(ctx, request)
    return caller is not None and caller.is_admin and not out_of_scope(caller, Scope.MONITORING)
