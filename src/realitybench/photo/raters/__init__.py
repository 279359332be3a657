"""People's ratings of frames, and the rules that are fitted to them."""
