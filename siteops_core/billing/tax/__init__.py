"""Tax: the operator's rates, which of them a customer pays, and how they are rounded."""
