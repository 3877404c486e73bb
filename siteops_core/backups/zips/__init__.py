"""Zips: a snapshot of a site behind a link that expires, and the operator's own archive."""
