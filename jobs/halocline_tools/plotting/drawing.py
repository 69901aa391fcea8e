"""Lays out a sheet's panels, and writes its files."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from halocline_tools.plotting.draw_chart import draw_chart
from halocline_tools.plotting.draw_image import draw_image, height_over_width
from halocline_tools.plotting.sheets import Chart, Image, Sheet
from halocline_tools.style import new_figure, save

# Inches, for the labels and the colour bar around an image.
MARGINS = (1.4, 0.9)


def draw(sheet: Sheet[Chart | Image]) -> Figure:
    count, first = len(sheet.panels), sheet.panels[0]
    columns = sheet.columns or (2 if count in (2, 4) else 3)
    if isinstance(first, Image):
        shape = height_over_width(first)
        width = min(2.7 / shape**0.5, 6.5, 5 / shape)
        if shape < 0.45:
            columns = 1 if count <= 5 else 2
        figure, grid = new_figure(count, columns, (width + MARGINS[0], width * shape + MARGINS[1]))
    else:
        figure, grid = new_figure(count, columns)
    for axes, panel in zip(grid, sheet.panels, strict=True):
        if isinstance(panel, Image):
            draw_image(axes, panel)
        else:
            draw_chart(axes, panel)
    if sheet.title:
        figure.suptitle(sheet.title)
        figure.set_figheight(figure.get_figheight() + 0.25)
    return figure


def write(sheet: Sheet[Chart | Image], folder: Path, suffix: str, separate: bool) -> None:
    singles = [replace(sheet, name=f"{sheet.name}/{panel.name}", panels=[panel]) for panel in sheet.panels]
    for part in singles if separate else [sheet]:
        save(draw(part), folder / f"{part.name}.{suffix}")
    if sheet.table:
        path = folder / f"{sheet.name}.csv"
        np.savetxt(
            path, np.column_stack(list(sheet.table.values())), "%.10g", ",", header=",".join(sheet.table), comments=""
        )
        print(path)
