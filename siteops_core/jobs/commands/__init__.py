"""Running freeform code, named commands and plugins' operations on sites."""
