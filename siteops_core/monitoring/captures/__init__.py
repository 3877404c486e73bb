"""Screenshots of sites, with the console errors and the scripts that a browser met there."""
