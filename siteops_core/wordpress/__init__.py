"""What every feature needs to work on a WordPress site: running PHP there, its file names and its version order."""
