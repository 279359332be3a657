"""What is in a picture: a background, coloured things and stray marks. The task plays no part.

Lengths here are in pixels of the working picture, which is at most about 1000 px a side.
Compiled functions use only their own file's constants, as Numba's cache watches no other.
"""
