"""The mirror planes, rotation axes and point group of a mesh, scan or point set.

>>> e3sym.detect(e3sym.sample("chair")).group
'Cs'
"""

from ._native import core as _core
from ._raster import Raster, picture, volume
from .batch import detect_many
from .detection import check, detect
from .elements import (
    Alignment,
    Axis,
    Check,
    CloudInfo,
    Departure,
    Element,
    Fit,
    NearMiss,
    Overall,
    Plane,
)
from .encoder import Features, features
from .errors import (
    ArgumentError,
    CancelledError,
    Error,
    FileError,
    FormatError,
    LimitError,
    NoSymmetryError,
    OutOfMemoryError,
    ShapeError,
)
from .evaluation import Score, evaluate
from .files import Info, LossWarning, info, read, write
from .isometries import mirror, plane_of, rotation
from .model import Model
from .operations import (
    Deviation,
    Pairs,
    Pose,
    Repair,
    align,
    complete,
    deviation,
    pairs,
    sector,
    symmetrize,
    transform,
)
from .options import Options
from .paint import Paint
from .pictures import Glyph, glyphs, render, view
from .pose_labels import Bop, bop, models_info
from .rasters import or_raster as _or_raster
from .rasters import read_depth
from .result import Result
from .samples import sample, sample_names
from .scenes import Comparison, Difference, Part, Pattern, Scene, compare, parts
from .shape import Shape
from .training import Epoch, train

__all__ = [
    "Alignment",
    "ArgumentError",
    "Axis",
    "Bop",
    "CancelledError",
    "Check",
    "CloudInfo",
    "Comparison",
    "Departure",
    "Deviation",
    "Difference",
    "Element",
    "Epoch",
    "Error",
    "Features",
    "FileError",
    "Fit",
    "FormatError",
    "Glyph",
    "Info",
    "LimitError",
    "LossWarning",
    "Model",
    "NearMiss",
    "NoSymmetryError",
    "Options",
    "OutOfMemoryError",
    "Overall",
    "Paint",
    "Pairs",
    "Part",
    "Pattern",
    "Plane",
    "Pose",
    "Raster",
    "Repair",
    "Result",
    "Scene",
    "Score",
    "Shape",
    "ShapeError",
    "align",
    "bop",
    "check",
    "compare",
    "complete",
    "detect",
    "detect_many",
    "deviation",
    "evaluate",
    "features",
    "glyphs",
    "info",
    "mirror",
    "models_info",
    "pairs",
    "parts",
    "picture",
    "plane_of",
    "read",
    "read_depth",
    "render",
    "rotation",
    "sample",
    "sample_names",
    "sector",
    "simd",
    "symmetrize",
    "train",
    "transform",
    "view",
    "volume",
    "write",
]

align, deviation, symmetrize = _or_raster(align), _or_raster(deviation), _or_raster(symmetrize)
read, write, transform = _or_raster(read), _or_raster(write), _or_raster(transform)
render, view = _or_raster(render), _or_raster(view)

# This also loads the library now, before any fork: it must know when it runs in a child.
__version__: str = _core.version().decode()


def simd() -> str:
    """The kernels in use: "reference", "avx2", "avx512" or "neon"."""
    return str(_core.simd().decode())
