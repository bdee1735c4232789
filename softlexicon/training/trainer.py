"""The `Trainer` behind `train`: two learning rates, pushed inputs, and dev scores through the pipeline."""

import math
from collections.abc import Callable
from pathlib import Path

import torch
from datasets import Dataset
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LambdaLR, LRScheduler
from transformers import EarlyStoppingCallback, PrinterCallback, Trainer, TrainerControl, TrainingArguments
from transformers.utils.logging import set_tqdm_hook

from softlexicon.evaluation.rows import Scores
from softlexicon.training.adversary import Adversary
from softlexicon.training.collating import Collator
from softlexicon.training.progress import Progress
from softlexicon.training.recipes import Recipe

ADVERSARY_FILE = "adversary.safetensors"
TIE = 1e-9  # the later epoch wins one


def has_bfloat16() -> bool:
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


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


def steps_per_epoch(examples: int, args: TrainingArguments) -> int:
    return math.ceil(examples / (args.train_batch_size * args.world_size) / args.gradient_accumulation_steps)


class RecipeTrainer(Trainer):
    """`score_dev` scores the model as it stands. Later epochs get more of the `head_start` in F1."""

    optimizer: Optimizer | None
    control: TrainerControl

    def __init__(
        self,
        model: nn.Module,
        args: TrainingArguments,
        recipe: Recipe,
        examples: Dataset,
        collator: Collator,
        score_dev: Callable[[], Scores],
        head_start: float,
    ) -> None:
        self.recipe, self.score_dev, self.head_start = recipe, score_dev, head_start
        self.steps_per_epoch = steps_per_epoch(len(examples), args)
        args.num_train_epochs = recipe.epochs_for(self.steps_per_epoch)
        callbacks = [Progress(), *([EarlyStoppingCallback(recipe.patience)] if recipe.patience else [])]
        super().__init__(model, args, collator, examples, eval_dataset=[], callbacks=callbacks)
        self.remove_callback(PrinterCallback)
        self.adversary = None
        if recipe.adversarial_push and (size := self.model.embeddings.size):
            lengths = [len(segment.text) for segment in collator.pool]
            self.adversary = Adversary(lengths, size, recipe.adversarial_push, self.accelerator)

    def create_optimizer(self, model: nn.Module | None = None) -> Optimizer:
        """Split off the encoder's parameters, which have a learning rate of their own."""
        if self.optimizer is None:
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

    def create_scheduler(self, num_training_steps: int, optimizer: Optimizer | None = None) -> LRScheduler:
        if (decay := self.recipe.epoch_decay) is not None:
            self.lr_scheduler = LambdaLR(
                optimizer or self.create_optimizer(),
                lambda step: (1 - decay) ** (step // self.steps_per_epoch),
            )
        return super().create_scheduler(num_training_steps, optimizer)

    def training_step(
        self, model: nn.Module, inputs: dict[str, Tensor], num_items_in_batch: Tensor | None = None
    ) -> Tensor:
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

    def evaluate(self, *args: object, **kwargs: object) -> dict[str, float]:
        scores = self.score_dev()
        lead = (self.head_start + TIE) * self.state.global_step / self.state.max_steps
        metrics = {
            "eval_precision": scores["precision"],
            "eval_recall": scores["recall"],
            "eval_f1": scores["f1"],
            "eval_merit": scores["f1"] + lead,
        }
        self.log(metrics)
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def save_model(self, *args: object, **kwargs: object) -> None:
        hook = set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
        try:
            super().save_model(*args, **kwargs)  # it would draw a bar of its own each epoch
        finally:
            set_tqdm_hook(hook)

    def floating_point_ops(self, inputs: object) -> int:
        return 0  # the stock estimate walks the model at every step
