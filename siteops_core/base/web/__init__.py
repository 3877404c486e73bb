"""Everything between an HTTP request and a view, driven by the endpoint declaration."""
