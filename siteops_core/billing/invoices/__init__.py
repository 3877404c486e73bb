"""Invoices: numbered, never changed once issued, and mailed as PDF."""
