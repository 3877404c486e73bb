"""Plugins and themes to install: those bought at a marketplace, and those in the WordPress directory."""
