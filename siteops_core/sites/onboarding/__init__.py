"""How sites come in: from a spreadsheet, or on a customer's request."""
