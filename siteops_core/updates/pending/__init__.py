"""What the fleet is offered, and the schedule that sends each release through a rollout."""
