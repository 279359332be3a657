"""SVGs of the kinds that models write, each with a feature that resvg alone gets wrong."""

DOT = '<circle cx="50" cy="50" r="30" {}/>'
BOX = '<rect x="30" y="40" width="40" height="20" fill="teal" {}/>'


def svg(inside, css="", root=""):
    style = f"<style>{css}</style>" if css else ""
    names = 'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100" width="200" height="200"'
    return f"<svg {names} {root}>{style}{inside}</svg>"


def dot(css, attributes='class="a"'):
    return svg(DOT.format(attributes), css)


def box(style):
    return svg(BOX.format(f'style="{style}"'))


COLOURS = [
    "rgb(255 0 0)",
    "rgb(100% 50% 0% / 0.5)",
    "rgba(0, 0, 255, 40%)",
    "rgb(12.5, 200, 300)",
    "hsl(120deg 100% 25%)",
    "hsl(0.6turn 80 50)",
    "hsla(30, 100%, 50%, .7)",
    "hwb(200 10% 20%)",
    "lab(54 81 70)",
    "lch(60% 70 140)",
    "oklab(0.5 -0.05 -0.2)",
    "oklch(0.63 0.25 29)",
    "oklch(70% 0.35 150deg / 80%)",
    "color(display-p3 0.92 0.2 0.14)",
    "color(srgb-linear 0.2 0.5 0.1)",
    "color-mix(in srgb, red 30%, blue)",
    "color-mix(in oklch, red, yellow)",
    "color-mix(in hsl longer hue, red 20%, 40% blue)",
    "color-mix(in oklab, currentColor 50%, transparent)",
    "light-dark(green, black)",
    "hsl(calc(360 / 3) calc(50% * 2) 30%)",
    "#f008",
    "RebeccaPurple",
    "transparent",
    "no-such-colour",
    "url('#nothing') orange",
]
STOPS = '<stop stop-color="oklch(0.6 0.2 30)"/><stop offset="1" style="stop-color: var(--b)"/>'
SPOT = '<circle id="c" r="15" cy="50" fill="var(--c, gray)"/>'
GROW = '<animate attributeName="r" from="0" to="40" dur="1ms" fill="freeze"/>'
SPIN = '<animateTransform attributeName="transform" type="rotate" to="45 50 50" dur="1ms" fill="freeze"/>'  # noqa: E501
LINE = 'fill="none" stroke="red" stroke-width="8"'
CENTRED = "transform-box: fill-box; transform-origin: center"

AS_IN_A_BROWSER = {
    **{fill: svg('<g fill="pink">' + DOT.format(f'fill="{fill}"') + "</g>") for fill in COLOURS},
    "a variable of each group": svg(
        '<g style="--c: red"><rect width="50" height="100"/></g>'
        '<g class="b"><rect x="50" width="50" height="100"/></g>',
        ":root { --c: green } .b { --c: blue } rect { fill: var(--c) }",
    ),
    "variables within variables": dot(
        "svg { --h: 200; --c: hsl(var(--h) 90% 40%) } .a { --h: 0; fill: var(--x, var(--c)) }"
    ),
    "a cycle of variables": dot(".a { --a: var(--b); --b: var(--a); fill: var(--a, red) }"),
    "an unset variable": dot("svg { fill: blue } .a { fill: red; fill: var(--no) }"),
    "variables through use": svg(
        f'<defs>{SPOT}</defs><use href="#c" x="20" style="--c: red"/><use href="#c" x="50"/>'
        '<g style="--c: blue"><use href="#c" x="80"/></g>'
    ),
    "a gradient": svg(
        f'<linearGradient id="g">{STOPS}</linearGradient>{DOT.format("")}',
        ':root { --b: lab(40 20 -70) } circle { fill: url("#g") }',
    ),
    "specificity": dot("#i { fill: red } circle.a { fill: blue }", 'class="a" id="i" fill="tan"'),
    "important": dot(".a { fill: red !important }", 'class="a" style="fill: blue"'),
    "an invalid value": dot(".a { fill: red; fill: reddish }"),
    "selectors": svg(
        "".join(f'<rect x="{x}" width="20" height="90"/>' for x in range(0, 100, 25)),
        "rect:nth-of-type(2n) { fill: red } rect:not(:last-child):is([x='0']) { fill: blue }"
        "rect:hover { fill: lime } rect::before { fill: lime } [x='25'] + rect { fill: gold }",
    ),
    "media": dot(
        "@media (min-width: 100px) { .a { fill: red } } @media print { .a { fill: tan } }"
        "@media (prefers-color-scheme: dark) { .a { fill: blue } }"
    ),
    "nesting": dot("<![CDATA[ svg { fill: blue; & > .a { fill: red } } ]]>"),
    "layers": dot("circle { fill: red } @layer base { .a { fill: blue } }"),
    "geometry": svg("<circle/>", "circle { cx: 50%; cy: 40px; r: calc(10px + 20%); fill: red }"),
    "a variable as a radius": svg('<circle cx="50" cy="50" r="var(--r)"/>', "svg { --r: 20px }"),
    "a path in CSS": svg("<path/>", 'path { d: path("M10 10 H90 L50 90 Z"); fill: red }'),
    "rem": dot(".a { fill: none; stroke: red; stroke-width: 0.5rem; opacity: 50% }"),
    "translate": box("transform: translate(20px, -10%)"),
    "translateY and scaleX": box("transform: translateY(20px) scaleX(0.5)"),
    "rotate about the centre": box("transform: rotate(45deg); transform-origin: center"),
    "rotate about a point": box("transform: rotate(0.1turn); transform-origin: 30px bottom"),
    "an angle without its unit": box("transform: rotate(45)"),
    "skew": box("transform: skewX(-20deg)"),
    "separate transforms": box("translate: 9px 5px; rotate: 30deg; scale: 1.5; " + CENTRED),
    "a flip": box("transform: rotateY(60deg); transform-origin: 50% 50%"),
    "a path's own box": svg(
        f'<g style="transform: rotate(90deg); {CENTRED}"><path d="M10 10 Q90 0 50 50 Z"/></g>'
    ),
    "an attribute's origin": svg(BOX.format('transform="rotate(30)" transform-origin="50 50"')),
    "CSS over the attribute": svg(BOX.format('transform="scale(9)" style="transform: none"')),
    "a background": svg(DOT.format(""), "svg { background: oklch(0.8 0.1 200) }"),
    "a clear background": svg(DOT.format(""), root='style="background-color: #f008"'),
    "currentColor": svg(DOT.format('fill="currentcolor"'), root='color="lch(50 90 30)"'),
    "a shadow": box("filter: drop-shadow(8px 8px 0 oklch(0.6 0.2 30))"),
    "blending": svg(
        DOT.format('fill="yellow"') + BOX.format(""), "rect { mix-blend-mode: multiply }"
    ),
    "non-scaling stroke": svg(DOT.format(f'{LINE} vector-effect="non-scaling-stroke"')),
    "dashes": dot(".a { stroke-dasharray: 20px, 10px }", f'class="a" {LINE}'),
    "a fade-in": dot(
        ".a { opacity: 0; animation: in 1ms forwards } @keyframes in { to { opacity: 1 } }"
    ),
    "SMIL": svg(f'<circle cx="50" cy="50">{GROW}</circle>'),
    "a SMIL transform": svg(f"<g>{BOX.format('')}{SPIN}</g>"),
    "an ellipse with one radius": svg('<ellipse cx="50" cy="50" rx="30"/>'),
    "a symbol": svg(
        f'<symbol id="s" viewBox="0 0 100 100">{DOT.format("")}</symbol>'
        '<use href="#s" width="50" height="50" class="a"/>',
        ".a { fill: hwb(10 0% 0%) }",
    ),
    "a clip": svg(
        f'<clipPath id="c">{DOT.format("")}</clipPath><rect width="50" height="99"/>',
        "rect { clip-path: url('#c') }",
    ),
    "a broken path": svg('<path d="M10 10 H90 V90 L oops 5"/>'),
    "a turned root": svg(BOX.format(""), root='style="transform: rotate(90deg)"'),
}
