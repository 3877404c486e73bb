"""The mail that ingest commands ask for, and the alerts that a sync raises."""
