"""What only `serve` and `worker` need. No other command waits for gunicorn and paramiko to load."""
