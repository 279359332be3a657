"""RealityBench: find out whether a model's work holds up outside the demo."""
