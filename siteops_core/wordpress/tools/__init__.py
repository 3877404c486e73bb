"""Everyday tools: syncing, the maintenance page, file modes, users, defaults, the file browser and login links."""
