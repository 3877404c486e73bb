"""All that a provider plugin may import."""
