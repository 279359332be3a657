"""What a car is made of, with pictures of what lies behind its lenses and glass."""

from functools import cache

from PIL import ImageFilter

from realitybench.photo.rendering.scene.artwork import Artwork
from realitybench.photo.rendering.scene.material import Material, colour

# Stand-ins, which each car replaces with its own paint and its own rims' finish.
PAINT = Material()
ALLOY = Material(colour("#c9cbce"), 0.33, metallic=0.75)

# Below a roughness of 0.28 the denoiser leaves reflections speckled, so gloss comes from the coat.
GAP = Material((0.004, 0.004, 0.004), 1.0, specular=0)
CLADDING = Material(colour("#1f1f21"), 0.5, specular=0.22, dirt=0.12, dirt_size=0.2)
GLOSS_BLACK = Material(colour("#0b0b0c"), 0.28)
CHROME = Material(colour("#cfd1d4"), 0.3, metallic=0.88)
TYRE = Material(colour("#202021"), 0.62, specular=0.3, dirt=0.3, dirt_size=0.12)
GLASS = Material(colour("#10171a"), 0.28, specular=0.32, coat=1)
RED_LENS = Material(colour("#8e0d10"), 0.28, coat=1)


@cache
def headlamp(design: int) -> Material:
    """The car's middle is to the left."""
    art = Artwork(500, 150, "#2b2e33" if design else "#7d838a", 1)
    art.rectangle((20, 30, 400, 128), "#555b63" if design else "#b9bfc6", radius=40)
    for x in ((105, 215), (95, 175, 255), (110, 240))[design]:
        if design == 1:
            art.rectangle((x - 32, 52, x + 32, 108), "#dfe6ee", "#15171a", 7, 10)
            continue
        for radius, ink in ((46, "#e8ebee"), (37, "#70767e"), (30, "#171b22"), (21, "#8fa0b4")):
            art.circle(x, 80, radius, ink)
        art.circle(x - 7, 72, 8, "white")
    art.line(10, 70, 45, 128, 290, 126, 370, 40, ink="#ffffff", width=11)
    art.rectangle((405, 0, 500, 150), "#c9761c")
    for x in range(410, 500, 12):
        art.line(x, 0, x, 150, ink="#8a4a10", width=3)
    return Material(roughness=0.28, metallic=0.3, coat=1, glow=0.06, picture=art.image)


@cache
def tail_lamp(design: int, is_upright: bool) -> Material:
    art = Artwork(400, 200, "#69090d", 1)
    for y in range(4, 200, 9):
        art.line(0, y, 400, y, ink="#851015", width=3)
    art.rectangle((25, 25, 380, 175), None, "#d01d1c", 17, (50, 15, 75)[design])
    clear = (0, 85, 400, 125) if is_upright else (50, 92, 200 + 30 * design, 132)
    art.rectangle(clear, "#cfc6c4", "#38080a", 3, 6)
    art.rectangle((0, 68, 400, 85) if is_upright else (215, 92, 310, 132), "#c8661a", radius=6)
    return Material(roughness=0.28, coat=1, glow=0.03, picture=art.image)


@cache
def grille(design: int) -> Material:
    """Half of one: bars, a honeycomb or slats."""
    art = Artwork(500, 260, "#040404", 1.5)
    for x in range(0, 500, 28 if design == 2 else 85):
        art.line(x, 0, x, 260, ink="#55585c" if design == 2 else "#1c1d1f", width=8)
    if design == 0:
        for y in range(22, 260, 44):
            art.line(0, y, 500, y, ink="#4a4c50", width=13)
            art.line(0, y - 6, 500, y - 6, ink="#8b8e93", width=3)
    if design == 1:
        for x in range(-520, 1020, 52):
            art.line(x, 0, x + 416, 260, ink="#3c3e42", width=6)
            art.line(x, 0, x - 416, 260, ink="#3c3e42", width=6)
    return Material(roughness=0.45, specular=0.12, picture=art.image)


@cache
def glazing(view: str) -> Material:
    """Dim seats behind tinted glass. Real transparency would be too noisy at a few samples."""
    art, dark = Artwork(400, 140, "#1b2427", 1), "#090b0c"
    if view == "side":
        art.rectangle((70, 22, 340, 105), "#323f42", radius=30)
        art.rectangle((185, 0, 212, 140), dark)
        for x in (170, 300):
            art.rectangle((x, 38, x + 24, 84), dark, radius=10)
            art.polygon(x - 22, 140, x - 6, 88, x + 22, 88, x + 16, 140, fill=dark)
    else:
        art.rectangle((85, 22, 315, 78), "#364346", radius=18)
        for x in (120, 280):
            art.rectangle((x - 21, 34, x + 21, 70), dark, radius=11)
            art.rectangle((x - 48, 73, x + 48, 150), "#0f1213", radius=20)
    if view == "front":  # the driver is on the right, as seen from ahead
        art.rectangle((178, 16, 222, 31), dark, radius=5)
        art.circle(282, 122, 38, None, "#2e3133", 7)
        art.rectangle((0, 116, 400, 140), "#17191a")
    picture = art.image.filter(ImageFilter.GaussianBlur(1.6))
    return GLASS.but(colour=(1.0, 1.0, 1.0), picture=picture)
