"""Turns a sheet into a figure."""

from matplotlib.figure import Figure

from halocline_tools.plotting.canvas import Canvas
from halocline_tools.plotting.draw_chart import draw_chart
from halocline_tools.plotting.draw_image import draw_image
from halocline_tools.plotting.layout import arrange
from halocline_tools.plotting.sheets import Chart, Image, Sheet
from halocline_tools.plotting.sizes import CHART_SIZE, Pixels, image_size
from halocline_tools.style import DPI, use_style


def column_count(panels: int, size: Pixels) -> int:
    if size[1] < 0.45 * size[0]:
        return 1 if panels <= 5 else 2
    return 2 if panels == 4 else 3


def draw(sheet: Sheet[Chart | Image]) -> Canvas:
    """Nothing is painted yet."""
    use_style()
    count, first = len(sheet.panels), sheet.panels[0]
    size = image_size(first.edges) if isinstance(first, Image) else CHART_SIZE
    # The panels lie on top of each other until they are arranged.
    canvas = Canvas(Figure(figsize=(size[0] / DPI, size[1] / DPI), dpi=DPI))
    for panel in sheet.panels:
        axes = canvas.figure.add_axes((0, 0, 1, 1))
        if isinstance(panel, Image):
            draw_image(axes, panel)
        else:
            draw_chart(axes, panel)
    arrange(canvas.figure, min(count, sheet.columns or column_count(count, size)), sheet.title)
    return canvas
