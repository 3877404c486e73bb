"""What administrators set through the API: branding, plans, prices, defaults for new sites, and SSH keys."""
