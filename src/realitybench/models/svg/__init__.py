"""Draw an SVG as a browser does: resvg paints, once we have turned CSS into what it knows."""
