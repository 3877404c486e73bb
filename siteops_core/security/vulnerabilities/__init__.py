"""Published advisories, which sites have a serious flaw, and what is being done about it."""
