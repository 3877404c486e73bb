"""Installing, switching on and off, and deleting plugins and themes, each as safely as an update."""
