"""Variables along lines through the middle of the box, in the case's own units."""

from halocline_tools.plotting.fields import Fields
from halocline_tools.plotting.sheets import Chart, Curve, Sheet, named
from halocline_tools.plotting.titles import coordinate, where_and_when
from halocline_tools.plotting.variables import group, symbol


def charts_along(fields: Fields, axis: str, variables: list[str]) -> list[Chart]:
    title = ", ".join(coordinate(fields, other, fields.middle(other)) for other in fields.axes if other != axis)
    ends = list(fields.edges[axis][[0, -1]])
    charts: dict[str, Chart] = {}
    for variable in variables:
        kind = group(variable)
        name = f"{kind.lower().replace(' ', '_') if kind != variable else kind}_along_{axis}"
        label = symbol(variable) if kind == variable else kind
        chart = charts.setdefault(kind, Chart(name, f"${axis}$", label, named(axis), [], span=ends, title=title))
        columns = named(variable, variable.removeprefix("mean_").removeprefix("cov_"))
        line = fields.centre_line(variable, axis)
        chart.curves.append(Curve("" if kind == variable else symbol(variable), fields.centres[axis], line, columns))
    return list(charts.values())


def profile_sheets(name: str, fields: Fields, axes: list[str], variables: list[str]) -> list[Sheet[Chart]]:
    """With several axes, each has a column."""
    rows = zip(*(charts_along(fields, axis, variables) for axis in axes), strict=True)
    charts = [chart for row in rows for chart in row]
    title = where_and_when(fields, {})
    return [Sheet(name, title, charts, columns=len(axes) if len(axes) > 1 else None)] if charts else []
