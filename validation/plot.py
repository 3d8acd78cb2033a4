"""Draws predicted against measured cycles, as SVG."""

import math

from validation.accuracy import Outcome

SIZE = 400
MARGIN = 55
LEAST, MOST = 32, 4096
COLOURS = {"tuning": "#8c96a3", "held_out": "#d1495b"}


def along(cycles: float) -> float:
    return SIZE * math.log(cycles / LEAST) / math.log(MOST / LEAST)


def place(measured: float, predicted: float) -> tuple[float, float]:
    return round(MARGIN + along(measured), 1), round(15 + SIZE - along(predicted), 1)


def line(start: tuple[float, float], end: tuple[float, float], style: str) -> str:
    return f'<path d="M{start[0]} {start[1]}L{end[0]} {end[1]}" {style}/>'


def label(x: float, y: float, text: object, style: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x}" y="{y}" {style}>{text}</text>'


def draw(outcomes: dict[str, list[Outcome]]) -> str:
    parts = ['<rect width="100%" height="100%" fill="#fff"/>']
    for tick in (LEAST << power for power in range(8)):
        parts += [line(place(tick, LEAST), place(tick, MOST), 'stroke="#e3e6ea"')]
        parts += [line(place(LEAST, tick), place(MOST, tick), 'stroke="#e3e6ea"')]
        x, y = place(tick, tick)
        parts += [label(x, SIZE + 32, tick), label(MARGIN - 6, y + 4, tick, 'text-anchor="end"')]
    dashed = 'stroke="#59636e" stroke-dasharray="3"'
    parts += [line(place(LEAST, LEAST * 1.1), place(MOST / 1.1, MOST), dashed)]
    parts += [line(place(LEAST / 0.9, LEAST), place(MOST, MOST * 0.9), dashed)]
    for row, (name, colour) in enumerate(COLOURS.items()):
        points = (place(outcome.measurement.cycles, outcome.predicted) for outcome in outcomes[name])
        circles = "".join(f'<circle cx="{x}" cy="{y}" r="2"/>' for x, y in points)
        parts += [
            f'<g fill="{colour}">{circles}',
            label(MARGIN + 12, 38 + 18 * row, f"● {name.replace('_', ' ')}", ""),
            "</g>",
        ]
    parts += [label(MARGIN + 12, 74, "dashed: 10% off", "")]
    parts += [label(MARGIN + SIZE / 2, SIZE + 50, "measured cycles per iteration")]
    parts += [label(-15 - SIZE / 2, 14, "predicted", 'text-anchor="middle" transform="rotate(-90)"')]
    opening = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="480" height="460" font-family="sans-serif" font-size="12">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])
