"""What needs someone today, gathered from the features that each know a part of it."""
