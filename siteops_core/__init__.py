"""SiteOps: run a fleet of WordPress sites over SSH."""
