"""What each site runs, which sites run a given thing, and the census of builds across the fleet."""
