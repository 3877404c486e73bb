"""The WordPress users of all sites: finding one, and adding, changing or removing them on many sites at once."""
