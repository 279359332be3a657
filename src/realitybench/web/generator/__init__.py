"""Hard web apps from a seed: a ticket, a server that keeps state, and the checks of a page."""
