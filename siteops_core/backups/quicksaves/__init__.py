"""Quicksaves: the history of each environment's core, themes and plugins, in git."""
