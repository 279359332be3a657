"""Paint the picture again from its shapes, and see what the copy lacks.

The other tests must leave room for every honest style, and a mark can hide in that room. But most
pictures are in a plain one: flat paint, an outline, and one shadow or glow for all objects. That
can be measured and painted again, which leaves no room at all.
"""
