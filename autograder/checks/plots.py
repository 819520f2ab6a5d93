"""What a check sees of a plot."""

from typing import Any, NamedTuple

import numpy as np

from .standins import StandIn
from .words import RESULT, wrong_type


class Plot(NamedTuple):
    title: str
    xlabel: str
    ylabel: str
    legend: list[str]
    lines: list[np.ndarray]  # each has a row of x and y for each of its points
    points: np.ndarray  # rows of x and y, of all the marks that no line joins
    bars: np.ndarray  # their heights, or lengths


def read_plot(plot: Any, number: int = 0) -> Plot:
    """`plot` is axes, what `plt.plot` returned, or a figure, of which axes `number` are read."""
    drawn = plot
    if isinstance(plot, np.ndarray) and number < plot.size:  # as `plt.subplots` returns
        drawn = plot.ravel()[number]
    elif isinstance(plot, list | tuple) and plot:
        drawn = plot[0]
    parts = None
    if type(drawn) is StandIn:  # it is only handed back, so it need not be live
        parts = drawn._conversation.namespace._do("plot", drawn, number)
    if not isinstance(parts, dict) or parts.keys() != set(Plot._fields):
        raise wrong_type(plot, RESULT, "a plot")
    return Plot(**parts)
