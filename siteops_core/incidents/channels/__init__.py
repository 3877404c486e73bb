"""Sending alerts to chats and pagers."""
