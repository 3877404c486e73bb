"""Signing in from a browser: passwords, two-factor codes, sessions, and the pages behind mailed links."""
