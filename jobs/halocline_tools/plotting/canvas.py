"""The pixels of a figure."""

from pathlib import Path

import numpy as np
import PIL.Image
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg

from halocline_tools.style import DPI

# It remembers its latest formulas. Every size of every figure would have a new one, and parse them again.
FORMULA_PARSER = RendererAgg(1, 1, DPI).mathtext_parser


class Canvas(FigureCanvasAgg):
    def get_renderer(self) -> RendererAgg:
        renderer: RendererAgg = super().get_renderer()  # type: ignore[no-untyped-call]
        renderer.mathtext_parser = FORMULA_PARSER
        return renderer

    def write_png(self, path: Path) -> None:
        """What has been painted. savefig would paint it again, and compress it at half the speed."""
        PIL.Image.fromarray(np.asarray(self.buffer_rgba())).convert("RGB").save(path, dpi=(DPI, DPI), compress_level=3)
