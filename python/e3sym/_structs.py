"""The structs and constants of the C headers. A test compares them with the headers themselves."""

from __future__ import annotations

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_char,
    c_char_p,
    c_double,
    c_float,
    c_int,
    c_size_t,
    c_uint8,
    c_uint64,
    c_void_p,
)
from typing import Any

MAX_DIMENSIONS = 16
MAX_PICTURE_SIDE = 8192
FEATURE_SIZE = 128
SCORE_THRESHOLDS = 20
SKIP_COLORS = 1
SKIP_ALL = 7

# The members of each enum, in order from 0, under the prefix that they have in C.
ENUMS = {
    "KIND": ("auto", "surface", "discrete", "picture", "volume"),
    "METHOD": ("auto", "e3sym", "spectral"),
    "CLUSTER": ("symgroup", "dbscan", "mean_shift"),
    "CHOOSE": ("best", "group", "plane", "axis", "element", "near", "matrix", "overall", "named"),
    "BLEND": ("average", "keep_side", "move_only"),
    "EXCEPTION": ("feature", "extra", "ground", "missing"),
    "VALUE": ("uint8", "int8", "uint16", "int16", "uint32", "int32", "float32", "float64"),
    "CONTENT": ("auto", "intensities", "labels", "density"),
    "RECIPE": ("matching", "paper"),
}
SCALARS = ("float64", "float32")
DIRECTIONS = ("x", "y", "z")
OPERATIONS = ("identity", "mirror", "rotation", "rotoreflection", "inversion")


def _struct(name: str, /, **fields: Any) -> Any:
    return type(name, (Structure,), {"_fields_": list(fields.items())})


_vector = c_double * MAX_DIMENSIONS
_doubles = POINTER(c_double)

progress_fn = CFUNCTYPE(c_int, c_void_p, c_char_p, c_double)

error = _struct("e3sym_error", status=c_int, message=c_char * 1020)
shape = _struct(
    "e3sym_shape",
    size=c_size_t,
    points=c_void_p,
    point_count=c_size_t,
    point_stride=c_size_t,
    scalar=c_int,
    dimensions=c_int,
    triangles=c_void_p,
    triangle_count=c_size_t,
    labels=c_void_p,
    weights=c_void_p,
    colors=c_void_p,
)
texture = _struct("e3sym_texture", width=c_int, height=c_int, pixels=c_void_p)
paint = _struct(
    "e3sym_paint",
    size=c_size_t,
    triangle_colors=c_void_p,
    triangle_uvs=c_void_p,
    triangle_textures=c_void_p,
    textures=POINTER(texture),
    texture_count=c_size_t,
)
region = _struct(
    "e3sym_region", exclude=c_int, low=c_double * 3, high=c_double * 3, radius=c_double
)
options = _struct(
    "e3sym_options",
    size=c_size_t,
    threads=c_int,
    progress=progress_fn,
    progress_user=c_void_p,
    kind=c_int,
    use_colors=c_int,
    method=c_int,
    tolerance=c_double,
    refine=c_int,
    partial=c_int,
    sensor=_doubles,
    sample_count=c_int,
    patch_size=c_int,
    patch_radius=c_double * 2,
    cluster_distance=c_double,
    cluster_size=c_int,
    clustering=c_int,
    frame_averaging=c_int,
    error_limit=c_double,
    inlier_ratio=c_double,
    within=c_double,
    up=_doubles,
    regions=POINTER(region),
    region_count=c_size_t,
    paint=POINTER(paint),
)
cloud_info = _struct(
    "e3sym_cloud_info",
    dimensions=c_int,
    kind=c_int,
    points=c_size_t,
    skipped=c_size_t,
    triangles=c_size_t,
    diameter=c_double,
    spacing=c_double,
    noise=c_double,
    strays=c_double,
)
fit = _struct(
    "e3sym_fit",
    rms=c_double,
    largest=c_double,
    matched=c_double,
    tolerance=c_double,
    confidence=c_double,
    holds=c_int,
)
plane = _struct("e3sym_plane", normal=_vector, offset=c_double, fit=fit, ends=c_double * 2 * 2)
axis = _struct(
    "e3sym_axis",
    direction=c_double * 3,
    point=c_double * 3,
    order=c_int,
    improper_order=c_int,
    fit=fit,
    radius=c_double,
)
element = _struct(
    "e3sym_element",
    operation=c_int,
    order=c_int,
    matrix=_doubles,
    direction=_doubles,
    point=_doubles,
)
near = _struct("e3sym_near", element=element, fit=fit)
alignment = _struct(
    "e3sym_alignment",
    element=element,
    is_false=c_int,
    eigenvalue=c_double,
    pair_count=c_size_t,
    pairs=c_void_p,
    ends=c_void_p,
)
summary = _struct(
    "e3sym_summary",
    group=c_char * 32,
    order=c_size_t,
    center=_vector,
    tolerance=c_double,
    inversion=c_int,
    incomplete=c_int,
    plane_count=c_size_t,
    axis_count=c_size_t,
    element_count=c_size_t,
    near_count=c_size_t,
    alignment_count=c_size_t,
    eigenvalue_count=c_size_t,
    eigenvalues=_doubles,
    eigengap=c_size_t,
    cloud=cloud_info,
    symmetry_number=c_size_t,
)
exception = _struct(
    "e3sym_exception",
    kind=c_int,
    center=c_double * 3,
    radius=c_double,
    share=c_double,
    depth=c_double,
)
overall = _struct(
    "e3sym_overall",
    group=c_char * 32,
    order=c_size_t,
    center=_vector,
    confidence=c_double,
    asymmetry=c_double,
    exception_count=c_size_t,
    symmetry_number=c_size_t,
)
symmetry = _struct(
    "e3sym_symmetry",
    size=c_size_t,
    result=c_void_p,
    choice=c_int,
    index=c_size_t,
    matrix=c_void_p,
    name=c_char_p,
)
pose = _struct(
    "e3sym_pose", size=c_size_t, up=c_int, mirror=c_int, ground=c_int, padding=c_int, nearest=c_int
)
spread = _struct(
    "e3sym_spread", rms=c_double, largest=c_double, largest_point=c_size_t, color_limit=c_double
)
repair = _struct(
    "e3sym_repair",
    shape=shape,
    sources=c_void_p,
    triangle_sources=c_void_p,
    only_moved=c_int,
    added_points=c_size_t,
    added_triangles=c_size_t,
    largest_move=c_double,
    corner_weights=c_void_p,
    copies=c_void_p,
    matrices=c_void_p,
    matrix_count=c_size_t,
    group=c_char * 32,
    side=c_double * 3,
    removed_triangles=c_size_t,
    filled_points=c_size_t,
    open_edges=c_size_t,
)
glyph = _struct(
    "e3sym_glyph",
    name=c_char * 32,
    operation=c_int,
    index=c_size_t,
    color=c_uint8 * 4,
    ends=c_double * 3 * 2,
    shape=shape,
)
body = _struct(
    "e3sym_body",
    shape=shape,
    sources=c_void_p,
    triangle_sources=c_void_p,
    center=c_double * 3,
    result=c_void_p,
    design=c_size_t,
    mirrored=c_int,
    transform=c_double * 16,
)
pattern = _struct(
    "e3sym_pattern",
    kind=c_int,
    part=c_size_t,
    direction=c_double * 3,
    point=c_double * 3,
    count=c_int,
    step=c_double,
    hand=c_int,
    radius=c_double,
    share=c_double,
    member_count=c_size_t,
    members=c_void_p,
    twist=c_double,
)
parts_info = _struct(
    "e3sym_parts_info",
    part_count=c_size_t,
    design_count=c_size_t,
    pattern_count=c_size_t,
    has_ground=c_int,
    ground=c_double * 4,
    point_count=c_size_t,
    labels=c_void_p,
)
comparison = _struct(
    "e3sym_comparison",
    likeness=c_int,
    exact=c_int,
    transform=c_double * 16,
    rms=c_double,
    largest=c_double,
    difference_count=c_size_t,
    differences=exception * 8,
)
bop = _struct(
    "e3sym_bop",
    diameter=c_double,
    low=c_double * 3,
    extent=c_double * 3,
    group=c_char * 32,
    discrete_count=c_size_t,
    discrete=_doubles,
    continuous_count=c_size_t,
    continuous=_doubles,
    accepted=c_double,
    refused=c_double,
    limit=c_double,
    borderline=c_int,
)
features_info = _struct(
    "e3sym_features_info", count=c_size_t, points=c_void_p, values=c_void_p, colors=c_void_p
)
epoch = _struct(
    "e3sym_epoch", epoch=c_int, epochs=c_int, loss=c_double, validation=c_double, resumed=c_int
)
epoch_fn = CFUNCTYPE(c_int, c_void_p, POINTER(epoch))
training = _struct(
    "e3sym_training",
    size=c_size_t,
    recipe=c_int,
    epochs=c_int,
    epoch_size=c_int,
    batch_size=c_int,
    learning_rate=c_double,
    top_k_draws=c_int,
    top_k_sigma=c_double,
    seed=c_uint64,
    checkpoint=c_char_p,
    on_epoch=epoch_fn,
    on_epoch_user=c_void_p,
)
score = _struct(
    "e3sym_score",
    size=c_size_t,
    shapes=c_size_t,
    planes=c_size_t,
    true_positives=c_size_t * SCORE_THRESHOLDS,
    false_positives=c_size_t * SCORE_THRESHOLDS,
    false_negatives=c_size_t * SCORE_THRESHOLDS,
    valid_firsts=c_size_t,
    f_score=c_double,
    sde=c_double,
)
read_options = _struct(
    "e3sym_read_options",
    size=c_size_t,
    format=c_char_p,
    dimensions=c_int,
    skip=c_int,
    weights=c_char_p,
    labels=c_char_p,
    progress=progress_fn,
    progress_user=c_void_p,
)
attribute = _struct("e3sym_attribute", count=c_size_t, values=c_void_p, indices=c_void_p)
property_ = _struct("e3sym_property", name=c_char_p, values=c_void_p)
file_info = _struct(
    "e3sym_file_info",
    format=c_char_p,
    sensor=_doubles,
    label_count=c_size_t,
    label_names=POINTER(c_char_p),
    normals=attribute,
    texture_coordinates=attribute,
    face_count=c_size_t,
    face_sizes=c_void_p,
    face_corners=c_void_p,
    face_colors=c_void_p,
    property_count=c_size_t,
    properties=POINTER(property_),
)
measures = _struct(
    "e3sym_measures",
    points=c_size_t,
    skipped=c_size_t,
    triangles=c_size_t,
    area=c_double,
    min=_vector,
    max=_vector,
)
write_options = _struct(
    "e3sym_write_options",
    size=c_size_t,
    format=c_char_p,
    source=c_void_p,
    origins=c_void_p,
    transform=c_void_p,
    property_name=c_char_p,
    property=c_void_p,
    replace_source=c_int,
    repair=c_void_p,
)
losses = _struct("e3sym_losses", text=c_char * 512)
part = _struct("e3sym_part", name=c_char_p, shape=POINTER(shape), color=c_float * 4)
raster = _struct(
    "e3sym_raster",
    size=c_size_t,
    values=c_void_p,
    type=c_int,
    dimensions=c_int,
    extent=c_int * 3,
    channels=c_int,
    content=c_int,
    to_world=c_double * 12,
)
