"""Events sent to subscribers' own URLs, signed as Standard Webhooks specifies."""
