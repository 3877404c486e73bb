from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, Invalid, NotFound
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import Lookup, Trait, endpoint, finder
from siteops_core.organization.accounts import inviting, managing
from siteops_core.organization.accounts.managing import editable_account
from siteops_core.organization.accounts.members import level_of, owner_id
from siteops_core.organization.accounts.models import Account, Invite, Level
from siteops_core.organization.accounts.schemas import (
    AccountChange,
    AccountChanged,
    AccountDefaults,
    ChangedAccount,
    Invitee,
    InviteKey,
    LevelChoice,
    LevelSet,
    Message,
    NewInvite,
)
from siteops_core.organization.users.identity import current_user
from siteops_core.organization.users.models import User


@finder("member_id")
def find_member(ctx: Context, lookup: Lookup) -> User:
    account = lookup.parent(Account)
    if account and level_of(ctx, account.account_id, lookup.id):
        return ctx.db.get_one(User, lookup.id)
    raise NotFound(f"User {lookup.id} is not a member of this account.")


@finder("invite_id")
def find_invite(ctx: Context, lookup: Lookup) -> Invite:
    account, offer = lookup.parent(Account), ctx.db.get(Invite, lookup.id)
    if account and offer and offer.account_id == account.account_id:
        return offer
    raise NotFound(f"This account has no invite {lookup.id}.")


@endpoint("PUT", "/accounts/{account_id}", needs=Right.MANAGE_USERS, versioned=editable_account, traits=Trait.GRANTS)
def update_account(ctx: Context, account: Account, body: AccountChange) -> AccountChanged:
    """Rename an account, or hand it to another member."""
    managing.rename(ctx, account, body.account.name or account.name)
    owner = owner_id(ctx, account.account_id)
    if (heir := body.account.billing_user_id or owner) != owner:
        if not level_of(ctx, account.account_id, heir):
            raise Invalid("account.billing_user_id", "must be a member of the account")
        managing.change_level(ctx, account, ctx.db.get_one(User, heir), Level.OWNER)
    return AccountChanged(
        account=ChangedAccount(account_id=account.account_id, name=account.name, billing_user_id=heir)
    )


@endpoint("DELETE", "/accounts/{account_id}", needs=Right.ADMIN)
def delete_account(ctx: Context, account: Account) -> Done:
    """Delete an account that pays for no site. Its users, and sites that others pay for, stay."""
    managing.remove_account(ctx, account)
    return Done()


@endpoint("PUT", "/accounts/{account_id}/defaults", needs=Right.MANAGE_DEFAULTS, versioned=editable_account)
def put_account_defaults(ctx: Context, account: Account, body: AccountDefaults) -> Done:
    """Change the defaults for the account's new sites. What is left out stays."""
    managing.set_defaults(ctx, account, body)
    return Done()


@endpoint("DELETE", "/accounts/{account_id}/users/{member_id}", needs=Right.MANAGE_USERS, traits=Trait.GRANTS)
def delete_member(ctx: Context, account: Account, member: User) -> Done:
    """Take a user out of an account."""
    managing.remove_member(ctx, account, member)
    return Done()


@endpoint("PUT", "/accounts/{account_id}/users/{member_id}/level", needs=Right.MANAGE_USERS, traits=Trait.GRANTS)
def put_member_level(ctx: Context, account: Account, member: User, body: LevelChoice) -> LevelSet:
    """Change a member's level. `full-billing` makes them the owner, and the old owner a `full` member."""
    level = managing.named_level(body.level, tuple(Level))
    if member.user_id == ctx.caller.user_id and not ctx.caller.is_admin:
        raise Forbidden("You cannot change your own level. Make another member the owner instead.")
    managing.change_level(ctx, account, member, level)
    return LevelSet(level=level)


@endpoint("POST", "/accounts/{account_id}/invites", needs=Right.MANAGE_USERS, traits=Trait.GRANTS)
def create_invite(ctx: Context, account: Account, body: NewInvite) -> Message:
    """Invite an email address. Someone who is a user already joins at once."""
    level = managing.named_level(body.level or Level.FULL, inviting.INVITABLE)
    return Message(message=inviting.invite(ctx, account, body.invite, level))


@endpoint("POST", "/accounts/{account_id}/owner-invites", needs=Right.ADMIN, traits=Trait.GRANTS)
def invite_owner(ctx: Context, account: Account, body: Invitee) -> Message:
    """Invite an owner for an account that has none. Someone who is a user already becomes the owner at once."""
    return Message(message=inviting.invite_owner(ctx, account, body.invite))


@endpoint("DELETE", "/accounts/{account_id}/invites/{invite_id}", needs=Right.MANAGE_USERS)
def delete_invite(ctx: Context, account: Account, offer: Invite) -> Done:
    """Withdraw an invite."""
    inviting.withdraw(ctx, account, offer)
    return Done()


@endpoint("POST", "/invites/accept", needs=Right.LOGIN, traits=Trait.GRANTS)
def accept_invite(ctx: Context, body: InviteKey) -> Done:
    """Join an account, at the invite's level."""
    inviting.accept(ctx, inviting.open_invite(ctx, body), current_user(ctx))
    return Done()
