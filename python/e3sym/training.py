"""Trains the encoders. It needs no labels."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Callable, Literal

from . import _structs as c
from ._callbacks import Callbacks
from ._inputs import ShapeLike, as_shape
from ._native import Handle, Path, core, initialized, integer, member, text
from ._reading import is_path, same_file, with_folders_opened
from .errors import ArgumentError, FileError, FormatError, LimitError, ShapeError, naming
from .model import Model
from .options import Options, c_options
from .shape import c_shape

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass
class Epoch:
    epoch: int  # 0 is the initial weights, and has no loss
    epochs: int
    loss: float
    validation: float  # the share of held-out points that find their place in a damaged copy
    resumed: bool  # it was read from the checkpoint


def _corpus(shapes: Path | Iterable[ShapeLike], out: Path | None, options: Options) -> Handle:
    corpus = Handle(core.corpus_free)
    core.corpus_create(corpus.out)
    for item in with_folders_opened(shapes):
        if same_file(item, out):
            raise ArgumentError(f"{os.fsdecode(item)}: the model would replace this shape")
        try:
            core.corpus_add(corpus, c_shape(as_shape(item, options, whole=False)))
        except (FileError, FormatError, LimitError, ShapeError) as error:
            if not is_path(item):
                raise
            warnings.warn(f"skipped {naming(os.fsdecode(item), error)}", stacklevel=3)
    return corpus


def train(
    shapes: Path | Iterable[ShapeLike] | None = None,
    *,
    out: Path | None = None,
    epochs: int | None = None,
    seed: int = 0,
    recipe: Literal["matching", "paper"] = "matching",
    epoch_size: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    top_k_draws: int | None = None,
    top_k_sigma: float | None = None,
    on_epoch: Callable[[Epoch], bool | None] | None = None,
    **options: Unpack[Options],
) -> Model:
    """Trains on a folder, on any shapes, or on generated ones.

    With `out` it saves the model there, and keeps a checkpoint beside it until then, from which the
    same call resumes. `on_epoch` cancels by returning True. A file that fails gives a warning.
    """
    plan = initialized(c.training, core.training_init)
    plan.recipe = member(recipe, "recipe", c.ENUMS["RECIPE"])
    plan.seed = integer(seed, "seed", 0, 2**64 - 1)
    counts = {
        "epochs": epochs,
        "epoch_size": epoch_size,
        "batch_size": batch_size,
        "top_k_draws": top_k_draws,
    }
    for name, count in counts.items():
        if count is not None:
            setattr(plan, name, integer(count, name, 0))
    for name, number in (("learning_rate", learning_rate), ("top_k_sigma", top_k_sigma)):
        if number is not None:
            setattr(plan, name, number)
    core.training_check(plan)
    if out is not None:
        plan.checkpoint = text(out) + b".checkpoint"

    def report(pointer: Any) -> bool | None:
        now = pointer[0]
        epoch = Epoch(now.epoch, now.epochs, now.loss, now.validation, bool(now.resumed))
        return on_epoch(epoch) if on_epoch else None

    handle = Handle(core.model_free)
    with Callbacks() as callbacks:
        struct, plan.on_epoch = c_options(options, callbacks), c.epoch_fn(callbacks.guarded(report))
        core.train(
            None if shapes is None else _corpus(shapes, out, options), plan, struct, handle.out
        )
    model = Model(handle)
    if out is not None:
        model.save(out)
        if os.path.exists(plan.checkpoint):
            os.remove(plan.checkpoint)
    return model
