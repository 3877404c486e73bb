"""Which environments differ from the official WordPress and plugins, and how."""
