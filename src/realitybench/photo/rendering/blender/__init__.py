"""The only code that imports bpy. It runs in the worker environment, apart from the package."""
