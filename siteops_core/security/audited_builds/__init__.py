"""The registry of audited and of patched builds, and how much of the fleet it covers."""
