"""What a plan is and costs, and the accounts that subscribe to one."""
