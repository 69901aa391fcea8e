"""The size of a panel, without its labels."""

import numpy as np

from halocline_tools.plotting.sheets import Array

# Width and height.
Pixels = tuple[int, int]

CHART_SIZE = (640, 496)
SQUARE_SIDE, MOST_WIDTH, MOST_HEIGHT = 560, 1380, 1040
# A box more slender than this is widened, to show its inside.
MOST_SLENDER = 12


def image_size(edges: dict[str, Array]) -> Pixels:
    """Images have the same area where they can."""
    across, up = map(np.ptp, edges.values())
    shape = float(np.clip(up / across, 1 / MOST_SLENDER, MOST_SLENDER))
    width = min(SQUARE_SIDE / shape**0.5, MOST_WIDTH, MOST_HEIGHT / shape)
    return round(width), round(width * shape)
