"""The imagegen suite: vision judges grade natural prompts."""
