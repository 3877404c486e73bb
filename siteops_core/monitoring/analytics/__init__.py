"""A site's traffic, as an analytics provider counts it, and the tracker that reports it."""
