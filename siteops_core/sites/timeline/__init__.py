"""What was done to each site, and the handbook of processes that an entry may refer to."""
