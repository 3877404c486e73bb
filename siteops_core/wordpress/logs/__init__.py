"""A site's live logs, and the archive that keeps them."""
