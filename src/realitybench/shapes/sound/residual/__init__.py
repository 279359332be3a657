"""Account for every pixel: as background, as an object, or as an effect within its bounds.

What no effect explains is a stray mark, whatever it depicts.
"""
