"""What a plan is and what it costs. Nothing here touches the database or the clock."""
