"""The access test calls every route as every kind of caller. A module in `samples/` tells it how.

A module there makes records with `@record`, and may have `SAMPLES`, a dict from "METHOD /path", as the endpoint
declares it, to a `Sample` or a list of them:

    @record("recipe_id", Right.SITES)
    def recipe(tenant):
        return tenant.owner.post("/recipes", {"title": tenant.mark(Right.SITES)})["recipe_id"]

    SAMPLES = {"POST /recipes/{recipe_id}/run": Sample({"environments": ["{environment_id}"]})}

A route needs no sample if it is for administrators, or if records fill its path and it requires no other input.
`ACCESS_AREAS=sites,jobs pytest tests/access` calls only the routes of those packages.
"""

from dataclasses import dataclass, field

from siteops_core.base.caller import Right

OWNER_ONLY = Right.MANAGE_USERS
"""For what belongs to the owner in person, such as their job."""
RECORDS = {}


def record(name, seen_with):
    """Declare `{name}`, which `function(tenant)` makes once for each of two tenants, returning its id or token.

    `seen_with` is the right without which nobody may see or use it; `Right.PUBLIC` is for a value that is no one's,
    such as a type's name. Put `tenant.mark(right)` into its text, so that a leak shows. No worker runs, and a job that
    is waited for gives 504. A record that would reach a vendor must point at a fake.
    """

    def decorate(function):
        assert name not in RECORDS, f"{name} is declared twice"
        RECORDS[name] = seen_with, function
        return function

    return decorate


@dataclass(frozen=True)
class Sample:
    """A valid call. `"{name}"`, anywhere in it, stands for a record."""

    body: object = None
    query: dict = field(default_factory=dict)
    path: dict = field(default_factory=dict)
    """Values for placeholders that are not records of the same name."""
    needs: Right = Right.LOGIN
    """A right that the view checks itself, beyond the endpoint's and those of the records."""
    skips: bool = False
    """Foreign records in the query or body are left out silently, and the call succeeds."""
    answers: int | None = None
    """The 4xx that even the owner gets, as for a backup that does not exist."""
