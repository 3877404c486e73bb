"""Audits of one site: from a customer's request, through findings, to a published report."""
