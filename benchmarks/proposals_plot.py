"""The learning curves of `benchmarks.proposals`, as SVG."""

from collections.abc import Iterator

Curve = list[tuple[int, float]]  # F1 out of 100 after so many decisions


def plot(curves: dict[str, Curve]) -> Iterator[str]:
    longest = max(curve[-1][0] for curve in curves.values())

    def x(decisions: float) -> str:
        return f"{56 + 640 * decisions / longest:.1f}"

    def y(f1: float) -> str:
        return f"{330 - 300 * (f1 - 60) / 40:.1f}"

    yield '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 380" role="img"'
    yield 'font-family="system-ui, sans-serif" font-size="13" fill="#444">'
    yield "<title>Entity F1 against the number of decisions</title>"
    yield '<rect width="720" height="380" fill="#fff"/>'
    for f1 in range(60, 101, 5):
        yield f'<path d="M{x(0)} {y(f1)}H{x(longest)}" stroke="#e4e4e4"/>'
        yield f'<text x="48" y="{y(f1)}" dy="4" text-anchor="end">{f1}</text>'
    for decisions in range(0, longest, 500):
        yield f'<text x="{x(decisions)}" y="348" text-anchor="middle">{decisions:,}</text>'
    yield '<text x="376" y="370" text-anchor="middle">Decisions</text>'
    yield '<text x="24" y="16">Entity F1 against the experts</text>'
    pens = (
        'stroke="#b7791f" stroke-width="3"',
        'stroke="#2b6cb0" stroke-width="2" stroke-dasharray="7 4"',
        'stroke="#666" stroke-width="2" stroke-dasharray="2 3"',
    )
    for row, ((name, curve), pen) in enumerate(zip(curves.items(), pens, strict=True)):
        points = " ".join(f"{x(decisions)},{y(f1)}" for decisions, f1 in curve)
        yield f'<polyline points="{points}" fill="none" {pen}/>'
        yield f'<path d="M410 {270 + 20 * row}h30" {pen}/>'
        yield f'<text x="448" y="{274 + 20 * row}">{name}</text>'
    yield "</svg>"
