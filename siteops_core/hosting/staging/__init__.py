"""Copying one environment onto another, bringing a site in from a zip, and changing a site's address."""
