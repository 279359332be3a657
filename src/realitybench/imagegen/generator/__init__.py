"""Fresh prompts, composed from facts that can be checked."""
