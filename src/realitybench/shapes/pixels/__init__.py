"""Step 1: from pixels to masks of each colour. All of the verifier's compiled code is here."""
