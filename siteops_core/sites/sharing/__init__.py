"""Which accounts a site belongs to and is shared with, and letting people in from a site's page."""
