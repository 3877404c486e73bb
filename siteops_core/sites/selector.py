"""The one way to say which environments are meant without naming each."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field
from sqlalchemy import ColumnElement, SQLColumnExpression, or_, select

from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Invalid
from siteops_core.base.known_fields import hint
from siteops_core.base.queries import Query
from siteops_core.base.schemas import Id, Input, Name, NumberAsText, Text
from siteops_core.sites.access import reachable, reachable_environments
from siteops_core.sites.fields import Address, EnvironmentName
from siteops_core.sites.models import PRODUCTION, STAGING, Environment, Label, Site, label_key


def _listed(value: object) -> object:
    if isinstance(value, str):
        value = [part.strip() for part in value.split(",") if part.strip()]
    if value == []:
        # A script whose variable came out empty must not get a wider selection for it.
        raise ValueError("must not be empty. Leave it out to select without it")
    return value if isinstance(value, list) else [value]


def _not_blank(text: str) -> str:
    if not text:
        raise ValueError("must not be empty")
    return text


def component_from_text(value: object) -> object:
    if not isinstance(value, str):
        return value
    name, at, version = value.partition("@")
    return {"name": name, "version": version} if at else {"name": name}


Word = Annotated[Name, NumberAsText]
_List, _Few = BeforeValidator(_listed), Field(max_length=200)
Words = Annotated[list[Word], _Few, _List]


class WantedComponent(Input):
    """As text, it is `slug` or `slug@version`."""

    name: Name
    version: Word | None = None
    status: Name | None = None
    """Such as `active` or `inactive`. Being active on a whole network counts as `active`."""


_Wanted = Annotated[WantedComponent, BeforeValidator(component_from_text, json_schema_input_type=WantedComponent | str)]
WantedComponents = Annotated[list[_Wanted], _Few, _List]


class SiteSelector(Input):
    labels: Words | None = None
    """The site has all of these, in any letter case."""
    account_id: Id | None = None
    """The account that owns the site or pays for it."""
    site_ids: Annotated[list[Id], Field(max_length=30_000), _List] | None = None
    """The site is one of these."""
    provider: Words | None = None
    """The site is hosted by one of these providers, such as `ssh`."""
    address: Annotated[list[Annotated[Address, AfterValidator(_not_blank)]], _Few, _List] | None = None
    """The environment is on one of these servers."""
    environment: EnvironmentName | None = None
    """Production (the default), Staging or another name. Both means those two, and All every environment."""


class Selector(SiteSelector):
    """Every field that is given must hold. A list may also be text with commas."""

    core: Words | None = None
    """It runs one of these versions of WordPress. `6.4.x` means 6.4 and its minor releases."""
    php: Words | None = None
    """It runs one of these versions of PHP, such as `7.4`."""
    plugins: WantedComponents | None = None
    """It has all of these plugins."""
    themes: WantedComponents | None = None
    """It has all of these themes."""


component_conditions = Query[[Selector], list[ColumnElement[bool]]]()


def says_anything(selector: SiteSelector, fields: type[SiteSelector] = Selector) -> bool:
    return any(getattr(selector, name) is not None for name in fields.model_fields)


def conditions_of(ctx: Context, selector: Selector) -> list[ColumnElement[bool]]:
    """On `Environment` joined with `Site`. They say nothing about access."""
    components = component_conditions(ctx, selector) if selector.plugins or selector.themes else []
    return [*site_conditions(selector), *version_conditions(selector.core, selector.php), *components]


def site_conditions(selector: SiteSelector) -> Iterator[ColumnElement[bool]]:
    for label in selector.labels or ():
        yield Site.site_id.in_(select(Label.site_id).where(Label.key == label_key(label)))
    if selector.account_id:
        yield (Site.account_id == selector.account_id) | (Site.customer_id == selector.account_id)
    if selector.site_ids:
        yield Site.site_id.in_(selector.site_ids)
    if selector.provider:
        yield Site.provider.in_([each.lower().replace("-", "_") for each in selector.provider])
    if selector.address:
        yield Environment.address.in_(selector.address)
    if (name := selector.environment or PRODUCTION) != "All":
        yield Environment.environment.in_([PRODUCTION, STAGING] if name == "Both" else [name])


def version_conditions(core: Sequence[Text] | None, php: Sequence[Text] | None) -> Iterator[ColumnElement[bool]]:
    if core:
        yield _is_version(Environment.core, core, [each[:-2] for each in core if each.endswith(".x")])
    if php:
        yield _is_version(Environment.php_version, [], [each.removesuffix(".x") for each in php])


def _is_version(column: SQLColumnExpression[Any], exact: Sequence[str], series: list[str]) -> ColumnElement[bool]:
    return or_(column.in_([*exact, *series]), *(column.startswith(f"{each}.", autoescape=True) for each in series))


def target_conditions(ctx: Context, selector: Selector) -> list[ColumnElement[bool]]:
    """For a selector that something is done to, where an empty one or a misspelt label is a mistake."""
    if not says_anything(selector):
        said = 'must have at least one field. For every site, send {"environment": "Production"}'
        raise Invalid("select", said, code="empty_selector")
    in_use = select(Label.key).join(Site).where(reachable(ctx.caller))
    for label in selector.labels or ():
        if ctx.db.scalar(in_use.where(Label.key == label_key(label)).limit(1)) is None:
            known = ctx.db.scalars(in_use.distinct()).all()
            said = f"None of your sites has the label {label}. {hint(label, known) if known else ''}"
            raise BadRequest(said.strip(), code="unknown_label")
    return conditions_of(ctx, selector)


def selected(ctx: Context, selector: Selector) -> list[Environment]:
    """Of those that the caller reaches. There may be none."""
    wanted = reachable_environments(ctx.caller).where(*target_conditions(ctx, selector))
    return list(ctx.db.scalars(wanted.order_by(Environment.site_id, Environment.environment_id)))
