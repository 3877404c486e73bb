from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.dashboard.attention.concerns import attention
from siteops_core.dashboard.attention.schemas import Attention


@endpoint("GET", "/attention", needs=Right.LOGIN, traits=Trait.BY_SITE)
def show_attention(ctx: Context) -> Attention:
    """What is down, vulnerable, halted, unreachable, without a recent backup or about to expire."""
    return attention(ctx)
