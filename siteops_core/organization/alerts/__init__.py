"""The one record of what is wrong. Mail, channels, webhooks, the overview and the metrics all read it."""
