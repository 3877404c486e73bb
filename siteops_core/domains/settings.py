from siteops_core.base.settings import CommaList, SettingsGroup


class DomainSettings(SettingsGroup):
    """Domains"""

    reserved_domains: CommaList = []
    """Domains that only an administrator may add, beside those of this service, its mail and its nameservers."""
    proof_resolvers: CommaList = []
    """The DNS resolvers that look up a domain's proof, as `address` or `address#port`. By default the machine's."""
