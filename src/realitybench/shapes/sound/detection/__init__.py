"""What is in a picture: a background, coloured blobs and stray marks. The task plays no part.

Lengths here are in pixels of the working picture, which is at most about 1000 px a side.
"""
