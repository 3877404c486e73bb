"""Accounts, their members and invites, and what each level of membership allows."""
