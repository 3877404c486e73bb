"""Users: how a request proves which one sent it, and the routes that manage them."""
