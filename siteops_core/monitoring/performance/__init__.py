"""Samples of an environment's response time, load, database connections and PHP workers."""
