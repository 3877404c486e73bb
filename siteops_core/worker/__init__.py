"""The process that takes tasks from the queues and runs them, and the only code that speaks SSH."""
