"""Work that each environment gets once in a period, and the pause on scheduled changes."""
