"""With --turns the model is the office, and tells a simulated crew how to retake a photo."""
