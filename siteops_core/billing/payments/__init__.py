"""Saved cards and bank accounts, and charging them once for each invoice."""
