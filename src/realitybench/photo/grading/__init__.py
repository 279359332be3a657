"""From a reply and its truth to scores, and the proofs that those are right."""
