"""Any server with SSH."""
