"""What scenes are made of. Each prop is drawn from a random generator of its own."""
