"""VVRBench's published rules, in four steps: masks, regions, grounding and constraints."""
