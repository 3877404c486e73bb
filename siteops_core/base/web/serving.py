"""Serves one request to a declared endpoint: who, what input, which records, the view, the commit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import ValidationError
from pyramid.request import Request
from pyramid.response import Response
from sqlalchemy import event

from siteops_core.base.caller import ANONYMOUS, SYSTEM, Right
from siteops_core.base.changes import Change, watch_changes
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid, Problem, SetupError, invalid_input
from siteops_core.base.installation import Installation
from siteops_core.base.known_fields import FromClient, Shape, field_names, refuse_unknown
from siteops_core.base.tables import Record
from siteops_core.base.web.admission import refusal, without_secrets
from siteops_core.base.web.endpoints import Authenticator, Endpoint, Finder, Lookup, Mode
from siteops_core.base.web.idempotency import Once
from siteops_core.base.web.inputs import client_address, read_body, read_query, refuse_unstorable
from siteops_core.base.web.rate_limit import RateLimit
from siteops_core.base.web.records import models_in, records_sent_back_to
from siteops_core.base.web.replies import JsonItems, JsonText, Paging, json_reply, page_asked_for, page_of
from siteops_core.base.web.versions import require_current, version_of

LOCAL_COMMAND = "siteops.local_command"
"""In the WSGI environment of a command that calls the API in its own process. No client can put it there."""


@dataclass(frozen=True)
class Served:
    """Published when a `logged` endpoint has done its work, before the last commit."""

    endpoint: Endpoint
    ids: Mapping[str, str]
    """Those of the path. Its other parts may be secret."""
    subjects: Sequence[object]
    """The `subject` of each record that a finder made, if it has one."""
    changes: Sequence[Change]
    succeeded: bool = True
    """False when the view failed after it had committed these changes."""


class EndpointView:
    def __init__(self, installation: Installation, endpoint: Endpoint) -> None:
        self._installation = installation
        self._endpoint = endpoint
        self._authenticators = sorted(installation.declared.all(Authenticator), key=lambda each: each.rank)
        self._finders = {
            name: found
            for name in (*endpoint.placeholders, *endpoint.finds)
            if (found := installation.declared.find(Finder, name))
        }
        self._check_declaration()

    def _check_declaration(self) -> None:
        endpoint = self._endpoint
        names = {*endpoint.placeholders, *endpoint.finds}
        kinds = {Context, Request, *(found.kind for found in self._finders.values())}
        unused = names - set(self._finders) - set(endpoint.parameters)
        unknown = {name for name, kind in endpoint.parameters.items() if name not in names and kind not in kinds}
        if loose := unused | (unknown - {"body", "query"}):
            raise SetupError(f"{endpoint.method} {endpoint.path}: nothing finds or takes {', '.join(sorted(loose))}.")
        # Only finders check access. An id without one, such as a vendor's, must at least lie under a checked record.
        ids = sorted(name for name in names if name.endswith("_id"))
        if ids and not self._finders and endpoint.needs not in (Right.PUBLIC, Right.ADMIN, Right.STAFF):
            raise SetupError(f"{endpoint.method} {endpoint.path}: no finder checks access to {ids[0]}.")

    def __call__(self, request: Request) -> Response:
        ctx = Context(
            self._installation, ANONYMOUS, client_address(request, self._installation.settings.trusted_proxies)
        )
        try:
            self._admit(ctx, request)
            query = read_query(request)
            sent = self._read(ctx, request, query)
            once = Once.of(ctx, request, self._endpoint)
            if once and (first_reply := once.claim()):
                return first_reply
            arguments, found = self._arguments(ctx, request, query, sent)
            version = self._version(ctx, request, found)
            ctx.page = page_asked_for(query) if self._endpoint.paged else None
            is_logged = self._endpoint.logged and not getattr(arguments.get("body"), "dry_run", False)
            result = self._logged(ctx, request, arguments, found) if is_logged else self._endpoint.view(**arguments)
            response = self._respond(ctx, request, result, query)
            if ctx.caller.limits.read_only and self._endpoint.reply:
                response.body = without_secrets(response.body)
            if version:
                response.headers["ETag"] = version
            if response.status_code < 400:
                if once:
                    once.keep(ctx, response)
                ctx.commit()
            return response
        finally:
            ctx.close()

    def _version(self, ctx: Context, request: Request, found: dict[type, Any]) -> str:
        if self._endpoint.versioned is None:
            return ""
        if self._endpoint.method == "GET":
            return version_of(ctx, self._endpoint.versioned, found)
        require_current(ctx, self._endpoint.versioned, found, request.headers.get("If-Match", ""))
        return ""

    def _logged(self, ctx: Context, request: Request, arguments: dict[str, Any], found: dict[type, Any]) -> Any:
        changes = watch_changes(ctx.db)
        ids = {name: text[:100] for name, text in request.matchdict.items() if name.endswith(("_id", "environment"))}
        subjects = [each.subject for each in found.values() if isinstance(each, Record) and hasattr(each, "subject")]
        committed: list[Change] = []
        event.listen(ctx.db, "after_commit", lambda _: committed.extend(changes[len(committed) :]))
        try:
            result = self._endpoint.view(**arguments)
        except Exception:
            # A job that outlasts the wait goes on, and what was committed before a vendor failed stays.
            if committed:
                ctx.afterwards(lambda own: own.publish(Served(self._endpoint, ids, subjects, committed, False)))
            raise
        ctx.db.flush()
        ctx.publish(Served(self._endpoint, ids, subjects, list(changes)))
        return result

    def _admit(self, ctx: Context, request: Request) -> None:
        if LOCAL_COMMAND in request.environ:
            ctx.caller = SYSTEM
            return
        callers = (each.identify(ctx, request) for each in self._authenticators)
        ctx.caller = next(filter(None, callers), ANONYMOUS)
        self._installation.part(RateLimit).admit(ctx.caller.user_id or ctx.address)
        if ctx.caller is ANONYMOUS and self._endpoint.needs is not Right.PUBLIC:
            message = "Sign in, or send a username and an application password with Basic authentication."
            challenge = {} if "Sec-Fetch-Mode" in request.headers else {"WWW-Authenticate": 'Basic realm="SiteOps"'}
            raise Problem(message, code="rest_forbidden", status=401, headers=challenge)
        if refused := refusal(ctx.caller, self._endpoint):
            raise refused

    def _read(self, ctx: Context, request: Request, query: dict[str, Any]) -> Any:
        """What was sent. The transaction begins once that is all here."""
        endpoint = self._endpoint
        refuse_unstorable(request.matchdict)
        sent: Any = query
        if endpoint.method != "GET" and "query" not in endpoint.inputs:
            ctx.db.close()  # A slow upload must not hold a connection.
            body = read_body(request, endpoint.body_limit)
            sent = {**query, **body} if isinstance(body, dict) else body
        if endpoint.mode is Mode.WRITES:
            ctx.take_write_lock()
        elif endpoint.mode is Mode.READS:
            ctx.forbid_writing()
        ctx.may_call_out = endpoint.mode is Mode.CALLS_OUT
        return sent

    def _arguments(
        self, ctx: Context, request: Request, query: dict[str, Any], sent: Any
    ) -> tuple[dict[str, Any], dict[type, Any]]:
        endpoint = self._endpoint
        lookup = Lookup(endpoint.needs, endpoint.refusal, found={Context: ctx, Request: request})
        named = {**(sent if isinstance(sent, dict) else query), **request.matchdict}
        for name, found in self._finders.items():
            lookup.value = str(named.get(name) or "").strip()
            lookup.found[found.kind] = found.find(ctx, lookup)
        given, own = {}, self._for_the_view(request, sent, query)
        in_path = frozenset(request.matchdict)
        context = None if endpoint.takes_any_field else FromClient(self._records, in_path, self._offered)
        for name, adapter in endpoint.inputs.items():
            try:
                given[name] = adapter.validate_python(request.matchdict.get(name, own), context=context)
            except ValidationError as error:
                raise invalid_input(error, name) from None
        arguments = {
            name: given[name] if name in given else lookup.found[kind] for name, kind in endpoint.parameters.items()
        }
        return arguments, lookup.found

    def _for_the_view(self, request: Request, sent: Any, query: dict[str, Any]) -> Any:
        """What was sent, less what is read here: the nonce, the page, and the names for finders."""
        endpoint = self._endpoint
        if endpoint.takes_any_field:
            return sent
        named = sent if isinstance(sent, dict) else query
        repeated = {name for name, text in request.matchdict.items() if str(named.get(name)).lower() == text.lower()}
        taken = {"_wpnonce", *self._offered, *repeated} - self._model_fields
        rest = {name: value for name, value in named.items() if name not in taken}
        has_model = "body" in endpoint.inputs or "query" in endpoint.inputs
        if has_model and named is sent:
            return rest
        refuse_unknown(rest, self._offered)
        if sent and not has_model and named is not sent:
            raise Invalid("body", "must be an object")
        return sent

    @cached_property
    def _offered(self) -> frozenset[str]:
        return frozenset([*self._endpoint.finds, *(Paging.model_fields if self._endpoint.paged else ())])

    @cached_property
    def _model_fields(self) -> set[str]:
        parameters = self._endpoint.parameters
        model = next(models_in(parameters.get("body", parameters.get("query")), set()), None)
        return set(field_names(model)) if model else set()

    @cached_property
    def _records(self) -> set[Shape]:
        return records_sent_back_to(self._endpoint, self._installation.declared.all(Endpoint))

    def _respond(self, ctx: Context, request: Request, result: Any, query: dict[str, Any]) -> Response:
        if self._endpoint.reply is None:
            return result
        if isinstance(result, JsonText):
            return json_reply(result, self._endpoint.status)
        headers: dict[str, str] = {}
        is_written = isinstance(result, JsonItems)
        if self._endpoint.paged:
            result, headers = page_of(result, ctx.page, request, query)
        elif hasattr(result, "position"):
            headers = result.position().headers(request, query)
        body = f"[{','.join(result)}]".encode() if is_written else self._endpoint.reply.dump_json(result, by_alias=True)
        return json_reply(body, self._endpoint.status, headers)
