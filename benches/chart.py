"""A bar chart as SVG."""

from collections.abc import Mapping, Sequence
from html import escape

COLOURS = ["#1f6fb2", "#e08a1e"]
WIDTH, LABELS, TOP, BAR, GAP = 640, 130, 40, 16, 12


def bars(title: str, series: Sequence[str], groups: Mapping[str, Sequence[float]]) -> str:
    """One bar for each series in each group, and a dashed line at 1."""
    unit = (WIDTH - LABELS - 50) / max(max(values) for values in groups.values())
    step = BAR * len(series) + GAP
    height = TOP + step * len(groups)
    parts = [f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
             f'<text x="10" y="22" font-weight="bold">{escape(title)}</text>']
    for at, (name, colour) in enumerate(zip(series, COLOURS)):
        parts.append(f'<text x="{WIDTH - 160 + 80 * at}" y="22" fill="{colour}">■ {escape(name)}</text>')
    for row, (name, values) in enumerate(groups.items()):
        top = TOP + row * step
        parts.append(f'<text x="{LABELS - 8}" y="{top + BAR + 4}" text-anchor="end">{escape(name)}</text>')
        for at, (value, colour) in enumerate(zip(values, COLOURS)):
            y = top + at * BAR
            parts.append(f'<rect x="{LABELS}" y="{y}" width="{value * unit:.0f}" height="{BAR - 2}" fill="{colour}"/>')
            parts.append(f'<text x="{LABELS + value * unit + 5:.0f}" y="{y + BAR - 4}">{value:.1f}×</text>')
    parts.append(f'<path d="M{LABELS + unit:.0f} {TOP - 4}V{height - 8}" stroke="black" stroke-dasharray="3"/>')
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="13">'
    return "\n".join([opening, *parts, "</svg>\n"])
