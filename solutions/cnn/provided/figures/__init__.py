"""The notebook's figures. Each is called without arguments, and is drawn from your own code.

This package imports only the standard library, NumPy and matplotlib.
"""

from .convolution import feature_maps, gradient_check, hand_example
from .gallery import pattern_gallery
from .network import layer_table, untrained_accuracy
from .pooling import average_pooling, max_pooling
from .timing import loop_against_im2col
from .training import fourth_class, training_run
from .windows import overlaps, patches_to_rows, why_padding

__all__ = [
    "average_pooling",
    "feature_maps",
    "fourth_class",
    "gradient_check",
    "hand_example",
    "layer_table",
    "loop_against_im2col",
    "max_pooling",
    "overlaps",
    "patches_to_rows",
    "pattern_gallery",
    "training_run",
    "untrained_accuracy",
    "why_padding",
]
