"""Prometheus metrics, at /metrics beside the API root."""
