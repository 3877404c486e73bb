"""Which plugins and themes the fleet should be moved on from."""
