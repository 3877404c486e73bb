"""A domain's mail at a vendor: forwarding it, sending it, and the DNS records that both need."""
