"""What both verifiers use: the verdict, the scores, and the margins of relations."""
