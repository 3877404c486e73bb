"""Whether sites answer their visitors, when their certificates expire, and whether their mail arrives."""
