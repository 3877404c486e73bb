"""What the tests drive SiteOps with."""
