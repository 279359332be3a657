"""One visit to a generated app: its server, the network, the user, and what must always hold."""
