"""The `Trainer` behind `train`: two learning rates, frozen parts, and dev scores through the pipeline."""

import ctypes
import logging
import math
import platform
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm
from transformers import EarlyStoppingCallback, PrinterCallback, Trainer, TrainerCallback, TrainingArguments
from transformers.utils.logging import set_tqdm_hook

from softlexicon.training.adversary import Adversary
from softlexicon.training.recipes import Recipe

logger = logging.getLogger(__name__)

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from malloc.h
ADVERSARY_FILE = "adversary.safetensors"
MAX_EPOCHS = 100  # however few the examples
CACHED_CHARACTERS = 1_000_000  # of a frozen encoder's features: 1.5 GB for BERT in bfloat16


def has_bfloat16() -> bool:
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def keep_freed_memory() -> None:
    """Have glibc reuse large buffers. Otherwise each step maps and faults them anew, which is slow."""
    if platform.libc_ver()[0] == "glibc":
        for option in (M_TRIM_THRESHOLD, M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, 2**29)


def make_arguments(recipe: Recipe, folder: Path, seed: int) -> TrainingArguments:
    arguments = TrainingArguments(
        **{
            "output_dir": str(folder),
            "seed": seed,
            "num_train_epochs": recipe.epochs,
            "use_cpu": not torch.cuda.is_available(),
            "bf16": has_bfloat16(),
            "train_sampling_strategy": "group_by_length",
            "remove_unused_columns": False,
            "eval_strategy": "epoch",
            "save_strategy": recipe.arguments.get("eval_strategy", "epoch"),
            "save_steps": recipe.arguments.get("eval_steps", 500),
            "logging_strategy": "epoch",
            "save_total_limit": 2,
            "load_best_model_at_end": True,
            "metric_for_best_model": "merit",
            "restore_callback_states_from_checkpoint": True,
            "logging_nan_inf_filter": False,
            "ddp_find_unused_parameters": False,
            "disable_tqdm": True,
            "report_to": "none",
        }
        | recipe.arguments
    )
    arguments._n_gpu = min(arguments.n_gpu, 1)  # more take torchrun: DataParallel would split the pushes
    return arguments


class RecipeTrainer(Trainer):
    """`score_dev` gives the dev scores of the model as it stands."""

    def __init__(
        self,
        recipe: Recipe,
        score_dev: Callable[[], dict],
        args: TrainingArguments,
        examples: Dataset,
        **kwargs: Any,
    ) -> None:
        self.recipe, self.score_dev = recipe, score_dev
        self.steps_per_epoch = math.ceil(
            len(examples) / (args.train_batch_size * args.world_size) / args.gradient_accumulation_steps
        )
        if "num_train_epochs" not in recipe.arguments:
            args.num_train_epochs = max(
                recipe.epochs, min(math.ceil(recipe.min_steps / self.steps_per_epoch), MAX_EPOCHS)
            )
        callbacks = [Progress(), *([EarlyStoppingCallback(recipe.patience)] if recipe.patience else [])]
        super().__init__(args=args, train_dataset=examples, eval_dataset=[], callbacks=callbacks, **kwargs)
        self.remove_callback(PrinterCallback)
        self.adversary = None
        if recipe.adversarial_push and (size := self.model.embeddings.size):
            lengths = [len(text) for text, _ in self.data_collator.pool]
            self.adversary = Adversary(lengths, size, recipe.adversarial_push, self.accelerator)
        keep_freed_memory()

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        """Split off the encoder's parameters, which have a learning rate of their own."""
        if self.optimizer is None:  # type: ignore[has-type]
            decayed = set(self.get_decay_parameter_names(self.model))
            groups: dict[tuple[float, float], list[Tensor]] = {}
            for name, parameter in self.model.named_parameters():
                rate = (
                    self.recipe.encoder_learning_rate if name.startswith("bert.") else self.args.learning_rate
                )
                is_frozen_table = self.recipe.freeze_vectors and name.startswith("embeddings.")
                decay = self.args.weight_decay if name in decayed and not is_frozen_table else 0.0
                if parameter.requires_grad:
                    groups.setdefault((rate, decay), []).append(parameter)
            optimizer, options = self.get_optimizer_cls_and_kwargs(self.args, self.model)
            self.optimizer = optimizer(
                [
                    {"params": group, "lr": rate, "weight_decay": decay}
                    for (rate, decay), group in groups.items()
                ],
                **options,
            )
        return self.optimizer

    def create_scheduler(self, num_training_steps: int, optimizer: Any = None) -> Any:
        if (decay := self.recipe.epoch_decay) is not None:
            self.lr_scheduler = torch.optim.lr_scheduler.LambdaLR(
                optimizer or self.optimizer, lambda step: (1 - decay) ** (step // self.steps_per_epoch)
            )
        return super().create_scheduler(num_training_steps, optimizer)

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any = None) -> Tensor:
        segments = inputs.pop("segments")
        if not self.adversary:
            return super().training_step(model, inputs, num_items_in_batch)
        with self.adversary.pushing(self.model.embeddings, segments, inputs["input_ids"].shape[1]):
            return super().training_step(model, inputs, num_items_in_batch)

    def _save_optimizer_and_scheduler(self, output_dir: str) -> None:
        super()._save_optimizer_and_scheduler(output_dir)
        if self.adversary and self.args.should_save:
            save_file({"directions": self.adversary.directions}, Path(output_dir, ADVERSARY_FILE))

    def _load_optimizer_and_scheduler(self, checkpoint: str | None) -> None:
        super()._load_optimizer_and_scheduler(checkpoint)
        if self.adversary and checkpoint:
            self.adversary.directions.copy_(load_file(Path(checkpoint, ADVERSARY_FILE))["directions"])

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        scores = self.score_dev()
        metrics = {f"eval_{name}": scores[name] for name in ("precision", "recall", "f1")}
        metrics["eval_merit"] = scores["f1"] + 1e-12 * self.state.global_step  # the later epoch wins a tie
        self.log(metrics)
        self.control: Any = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def save_model(self, *args: Any, **kwargs: Any) -> None:
        hook = set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
        try:
            super().save_model(*args, **kwargs)  # it would draw a bar of its own each epoch
        finally:
            set_tqdm_hook(hook)

    def floating_point_ops(self, inputs: Any) -> int:
        return 0  # the stock estimate walks the model at every step


class Progress(TrainerCallback):
    """A bar on a terminal, and a line for each epoch."""

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        hidden = None if state.is_world_process_zero else True
        self.bar = tqdm(
            desc="Training", total=state.max_steps, initial=state.global_step, disable=hidden, leave=False
        )
        self.loss = math.nan
        if state.is_world_process_zero:
            processes = f" in {args.world_size} processes" * (args.world_size > 1)
            logger.info(f"Training for {state.max_steps:,} steps on {args.device.type}{processes}.")

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self.bar.update()

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **kwargs: Any) -> None:
        self.loss = logs.get("loss", self.loss)
        if "eval_f1" in logs and state.is_world_process_zero:
            self.bar.clear()
            epoch = f"{state.epoch:.3g}/{state.num_train_epochs}"
            logger.info(f"Epoch {epoch}: loss {self.loss:.3f}, dev F1 {100 * logs['eval_f1']:.2f}")

    def on_train_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self.bar.close()


def freeze_rows(table: torch.nn.Embedding, rows: range) -> None:
    """Keep some vectors as they are. The shared ones in the same table still learn."""

    def clear(parameter: Any) -> None:
        parameter.grad[rows.start : rows.stop] = 0

    table.weight.register_post_accumulate_grad_hook(clear)


def freeze_encoder(bert: Any, dtype: torch.dtype) -> None:
    """Stop the encoder from learning, and have it read each text only once."""
    bert.requires_grad_(False)
    read, cache = bert.forward, {}
    room = CACHED_CHARACTERS

    @torch.no_grad()
    def cached(input_ids: Tensor, lengths: Tensor) -> Tensor:
        nonlocal room
        bert.eval()
        keys = [tuple(ids[:length]) for ids, length in zip(input_ids.tolist(), lengths.tolist(), strict=True)]
        fresh = {}
        if rows := [row for row, key in enumerate(keys) if key not in cache]:
            vectors = read(input_ids[rows], lengths[rows]).to(dtype)
            fresh = {
                keys[row]: values[: len(keys[row])].clone() for row, values in zip(rows, vectors, strict=True)
            }
            room -= sum(map(len, fresh))
            cache.update(fresh if room >= 0 else {})
        return pad_sequence([fresh[key] if key in fresh else cache[key] for key in keys], batch_first=True)

    bert.forward = cached
