"""Proof of control: a TXT record in the public DNS that only one account is given."""

import hashlib
from collections.abc import Iterable
from typing import Any

import dns.exception
import dns.nameserver
import dns.resolver

from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, Problem
from siteops_core.base.signing import sign
from siteops_core.domains.schemas import Proof
from siteops_core.domains.settings import DomainSettings

PATIENCE_SECONDS = 10


def proof_for(ctx: Context, name: str, account_id: int) -> Proof:
    signed = sign(ctx, "domain-proof", [account_id, name], until=None)
    return Proof(name=f"_siteops.{name}", value=f"siteops-proof={hashlib.sha256(signed.encode()).hexdigest()[:32]}")


def require_proof(ctx: Context, name: str, account_ids: Iterable[int]) -> None:
    proofs = [proof_for(ctx, name, each) for each in account_ids]
    ctx.call_out()
    if not {each.value for each in proofs} & _public_texts(ctx, proofs[0].name):
        missing = f"The public DNS does not show the TXT record {proofs[0].name} with its value yet."
        advice = "Add it where the domain's DNS is served, and try again in a few minutes."
        raise Forbidden(f"{missing} {advice}", code="proof_missing", extra={"proof": proofs[0].model_dump()})


def public_nameservers(ctx: Context, name: str) -> set[str]:
    return {each.target.to_text(omit_final_dot=True).lower() for each in _public_records(ctx, name, "NS")}


def _public_texts(ctx: Context, name: str) -> set[str]:
    return {b"".join(each.strings).decode(errors="replace") for each in _public_records(ctx, name, "TXT")}


def _public_records(ctx: Context, name: str, kind: str) -> list[Any]:
    chosen = [each.partition("#") for each in ctx.installation.configured(DomainSettings).proof_resolvers]
    try:
        resolver = dns.resolver.Resolver(configure=not chosen)
        if chosen:
            resolver.nameservers = [dns.nameserver.Do53Nameserver(host, int(port or 53)) for host, _, port in chosen]
        answer = resolver.resolve(f"{name}.", kind, tcp=True, lifetime=PATIENCE_SECONDS)
    except (dns.resolver.NXDOMAIN, dns.resolver.NoAnswer):
        return []
    except dns.exception.DNSException:
        message = f"The public DNS gave no answer for {name}. Check the domain's nameservers, or try again later."
        raise Problem(message, code="proof_unchecked", status=502) from None
    # A wildcard CNAME would let whoever runs its target answer.
    return list(answer) if answer.canonical_name == answer.qname else []
