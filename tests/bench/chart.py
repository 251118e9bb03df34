"""The ratios as an SVG chart: a bar for each median, a line for its spread, and a mark for its goal."""

from html import escape

LEFT, UNIT, ROW, LONGEST = 270, 220, 22, 2.0


def across(ratio):
    return round(LEFT + UNIT * min(ratio, LONGEST))


def bar(top, name, goal, ratio):
    middle = top + ROW // 2
    colour = "#3b7fb5" if ratio.median <= goal else "#d0803a"
    return (
        f'<text x="{LEFT - 8}" y="{middle + 4}" text-anchor="end">{escape(name)}</text>'
        f'<rect x="{LEFT}" y="{top + 4}" width="{across(ratio.median) - LEFT}" height="{ROW - 8}" fill="{colour}"/>'
        f'<path d="M{across(ratio.least)} {middle}H{across(ratio.most)}" stroke="#222"/>'
        f'<path d="M{across(goal)} {top + 1}v{ROW - 2}" stroke="#222" stroke-width="3"/>'
        f'<text x="{across(LONGEST) + 12}" y="{middle + 4}">{ratio.median:.2f}×</text>'
    )


def render(rows):
    bottom = 30 + ROW * len(rows)
    width = across(LONGEST) + 60
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 24}" font-family="sans-serif" '
        'font-size="12"><rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="18">Time with the gate ÷ time without. Thin line: least to most. Thick mark: the goal. '
        "Orange: missed.</text>",
    ]
    for tick in (0, 0.5, 1, 1.5, 2):
        parts.append(f'<path d="M{across(tick)} 30V{bottom}" stroke="#ccc"/>')
        parts.append(f'<text x="{across(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}×</text>')
    parts += [bar(30 + ROW * index, *row) for index, row in enumerate(rows)]
    return "\n".join([*parts, "</svg>\n"])
