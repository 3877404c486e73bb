"""Posts that are mailed to the users who subscribed."""
