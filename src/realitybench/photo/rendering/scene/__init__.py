"""A scene as plain data. Nothing here needs Blender. Lengths are in metres, and z is up."""
