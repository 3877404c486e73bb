"""Rollouts: one release goes to the fleet in waves, and stops at the first site that it breaks."""
