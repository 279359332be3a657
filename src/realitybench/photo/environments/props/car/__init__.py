"""Cars. The nose is at x = 0 and points along -x, so the driver's side faces -y."""
