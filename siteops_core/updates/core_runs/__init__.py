"""Fleet-wide updates of WordPress, and the triage of their failures."""
