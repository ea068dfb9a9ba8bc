"""The lobby, the turns and the sockets that carry them."""
