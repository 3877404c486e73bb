"""Servers through which a worker reaches sites that it cannot connect to directly."""
