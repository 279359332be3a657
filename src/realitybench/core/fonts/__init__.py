"""The fonts that ship with the package, so that drawn text is the same on every machine."""

from pathlib import Path

SANS = Path(__file__).with_name("LiberationSans-Regular.ttf")
SANS_FAMILY = "Liberation Sans"
