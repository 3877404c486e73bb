from siteops_core.base.settings import CommaList, SettingsGroup


class DomainSettings(SettingsGroup):
    """Domains"""

    reserved_domains: CommaList = []
    """Domains that only an administrator may add, beside those of this service, its mail and its nameservers."""
    proof_resolvers: CommaList = []
    """The resolvers, as `address` or `address#port`, that look up a proof of control. By default the machine's."""
