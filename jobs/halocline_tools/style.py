"""The look that all figures share. They are drawn without pyplot, so no display is needed."""

import matplotlib.style

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
DPI = 200

STYLE = {
    "font.family": "STIXGeneral",
    "mathtext.fontset": "stix",
    "font.size": 11,
    "axes.titlesize": 11,
    "figure.titlesize": 11,
    "legend.fontsize": 9,
    "legend.edgecolor": "none",
    "legend.framealpha": 0.75,
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-3, 4),
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "xtick.direction": "in",
    "ytick.direction": "in",
    "xtick.top": True,
    "ytick.right": True,
}


def use_style() -> None:
    matplotlib.style.use(STYLE)
