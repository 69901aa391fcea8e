"""Shows a film's frames in one figure, since its axes and labels take far longer to draw than its images."""

from halocline_tools.plotting.draw_image import show_values
from halocline_tools.plotting.drawing import draw
from halocline_tools.plotting.sheets import Image, Sheet


class Projector:
    def __init__(self, setting: Sheet[Image]) -> None:
        self.canvas = draw(setting)
        figure = self.canvas.figure
        (self.heading,) = figure.texts
        # The spines overlap the images.
        self.repainted = [
            self.heading,
            *(part for axes in figure.axes for part in (*axes.images, *axes.spines.values())),
        ]
        for part in self.repainted:
            part.set_visible(False)
        self.canvas.draw()
        self.background = self.canvas.copy_from_bbox(figure.bbox)
        for part in self.repainted:
            part.set_visible(True)

    def show(self, frame: Sheet[Image]) -> None:
        self.heading.set_text(frame.title)
        for axes, image in zip(self.canvas.figure.axes, frame.panels, strict=True):
            show_values(axes, image)
        self.canvas.restore_region(self.background)
        for part in self.repainted:
            self.canvas.figure.draw_artist(part)
