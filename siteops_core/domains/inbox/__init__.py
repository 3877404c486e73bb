"""The shared inbox's webhook, and the mail that is acted on."""
