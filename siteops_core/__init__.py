"""SiteOps: run a fleet of WordPress sites over SSH."""

import warnings

# Pyramid imports pkg_resources, which would tell the user of every command that it is deprecated.
warnings.filterwarnings("ignore", "pkg_resources is deprecated")
