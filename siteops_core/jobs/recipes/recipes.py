from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel
from sqlalchemy import func, select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, NotFound
from siteops_core.base.paging import on_page
from siteops_core.base.schemas import Done, Id, Input
from siteops_core.base.web.endpoints import Lookup, Trait, endpoint, finder
from siteops_core.jobs.commands.named import site_command
from siteops_core.jobs.commands.operations import run_code
from siteops_core.jobs.models import Job, Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.recipes.models import Recipe
from siteops_core.jobs.recipes.schemas import NewRecipe, RecipeChange, RecipeRecord
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.timeline import note_on_timeline
from siteops_core.jobs.work import Work
from siteops_core.sites.models import Environment


class RecipeChoice(Input):
    value: Id


class RecipeRun(BaseModel):
    title: str
    content: str


@finder("recipe_id")
def find_own_recipe(ctx: Context, lookup: Lookup) -> Recipe:
    recipe = _usable_recipe(ctx, lookup.id)
    if not ctx.caller.is_admin and (recipe.public or recipe.user_id != ctx.caller.user_id):
        raise Forbidden("Only an administrator may change a public recipe.")
    return recipe


def editable_recipe(recipe: Recipe) -> dict[str, Any]:
    return {"title": recipe.title, "content": recipe.content, "public": recipe.public}


@endpoint("GET", "/recipes", needs=Right.LOGIN, traits=Trait.SECRET)
def list_recipes(ctx: Context) -> list[RecipeRecord]:
    """The caller's own recipes and the public ones, by title."""
    shown = select(Recipe).where(Recipe.public | (Recipe.user_id == ctx.caller.user_id))
    recipes = ctx.db.scalars(on_page(ctx, shown.order_by(func.lower(Recipe.title), Recipe.recipe_id)))
    return [show_recipe(ctx, each) for each in recipes]


@endpoint("GET", "/recipes/{recipe_id}", needs=Right.LOGIN, versioned=editable_recipe, traits=Trait.SECRET)
def show_recipe(ctx: Context, recipe: Recipe) -> RecipeRecord:
    """A recipe that the caller may change."""
    is_named = ctx.caller.is_admin or recipe.user_id == ctx.caller.user_id
    return RecipeRecord(
        recipe_id=recipe.recipe_id,
        user_id=recipe.user_id if recipe.user_id and is_named else "system",
        title=recipe.title,
        content=recipe.content,
        public=int(recipe.public),
    )


@endpoint("POST", "/recipes", needs=Right.LOGIN)
def create_recipe(ctx: Context, body: NewRecipe) -> list[RecipeRecord]:
    """Keep shell code under a title. The reply is the whole list."""
    public = body.public and ctx.caller.is_admin
    ctx.db.add(Recipe(user_id=ctx.caller.user_id, title=body.title, content=body.content, public=public))
    return list_recipes(ctx)


@endpoint("PUT", "/recipes/{recipe_id}", needs=Right.LOGIN, versioned=editable_recipe)
def update_recipe(ctx: Context, recipe: Recipe, body: RecipeChange) -> list[RecipeRecord]:
    """Change a recipe. The reply is the whole list."""
    recipe.title, recipe.content = body.title or recipe.title, body.content or recipe.content
    if ctx.caller.is_admin and "public" in body.sent():
        recipe.public = body.public
    return list_recipes(ctx)


@endpoint("DELETE", "/recipes/{recipe_id}", needs=Right.LOGIN)
def delete_recipe(ctx: Context, recipe: Recipe) -> Done:
    """Delete a recipe."""
    ctx.db.delete(recipe)
    return Done()


@site_command("recipe")
def start_recipe(ctx: Context, targets: Sequence[Environment], inputs: RecipeChoice) -> Job:
    """Run the recipe whose id is `value`."""
    recipe = _usable_recipe(ctx, inputs.value)
    return start_job(ctx, run_recipe, RecipeRun(title=recipe.title, content=recipe.content), targets)


@operation("recipe", lane=Lane.COMMAND)
def run_recipe(work: Work, recipe: RecipeRun) -> None:
    run_code(work, recipe.content)
    note_on_timeline(work, f"Ran the recipe {recipe.title}")


def _usable_recipe(ctx: Context, recipe_id: int) -> Recipe:
    recipe = ctx.db.get(Recipe, recipe_id)
    if recipe and (ctx.caller.is_admin or recipe.public or recipe.user_id == ctx.caller.user_id):
        return recipe
    if ctx.caller.is_admin:
        raise NotFound(f"There is no recipe {recipe_id}.")
    raise Forbidden("There is no such recipe, or it is someone else's.")
