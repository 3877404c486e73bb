"""Shell code that is kept: recipes to run by name, and scripts to run at a set time."""
