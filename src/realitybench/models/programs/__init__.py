"""Any program as the model, such as a coding agent."""
