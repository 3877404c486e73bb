"""What was done for a customer's sites in a period, as a mail: previewed, sent, or sent by the calendar."""
