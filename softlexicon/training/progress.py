"""What a run shows as it goes."""

import logging
import math
from collections.abc import Mapping

from tqdm import tqdm
from transformers import TrainerCallback, TrainerState, TrainingArguments

logger = logging.getLogger(__name__)


class Progress(TrainerCallback):
    """A bar on a terminal, and a line for each epoch."""

    def on_train_begin(self, args: TrainingArguments, state: TrainerState, *_: object, **__: object) -> None:
        hidden = None if state.is_world_process_zero else True
        self.bar = tqdm(
            desc="Training", total=state.max_steps, initial=state.global_step, disable=hidden, leave=False
        )
        self.loss = math.nan
        if state.is_world_process_zero:
            processes = f" in {args.world_size} processes" * (args.world_size > 1)
            logger.info(f"Training for {state.max_steps:,} steps on {args.device.type}{processes}.")

    def on_step_end(self, *_: object, **__: object) -> None:
        self.bar.update()

    def on_log(
        self,
        args: TrainingArguments,
        state: TrainerState,
        *_: object,
        logs: Mapping[str, float],
        **__: object,
    ) -> None:
        self.loss = logs.get("loss", self.loss)
        if "eval_f1" in logs and state.is_world_process_zero:
            self.bar.clear()
            epoch = f"{state.epoch:.3g}/{state.num_train_epochs}"
            logger.info(f"Epoch {epoch}: loss {self.loss:.3f}, dev F1 {100 * logs['eval_f1']:.2f}")

    def on_train_end(self, *_: object, **__: object) -> None:
        self.bar.close()
