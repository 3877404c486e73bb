"""Who can take a site over, how many of them are signed in, and when that changes."""
