"""What every feature stands on: settings, the database, secrets, and the endpoint declaration."""
