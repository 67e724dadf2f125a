"""The callback that takes AllenNLP's trainer through phases, such as Cao et al.'s pretraining and fine-tuning (5.3)."""

import logging
import os
import time
from dataclasses import dataclass, field
from typing import Any, cast

import orjson
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.training import GradientDescentTrainer, TrainerCallback
from allennlp.training.metric_tracker import MetricTracker

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import atomic_output
from weak_ner.corpus.tags import UNKNOWN
from weak_ner.learning.checks import check_dev_corpus
from weak_ner.learning.flat_corpus import mention_counts
from weak_ner.learning.phase import Phase
from weak_ner.network.embedder import Embedder
from weak_ner.plugin.loaders import Epoch, EvaluationBatches, TrainingBatches
from weak_ner.plugin.model import WeakTagger
from weak_ner.plugin.plain_errors import plain_errors
from weak_ner.plugin.training.checkpointer import save_whole
from weak_ner.plugin.training.weight_average import WeightAverage

MIN_DEV_NAMES = 100  # with fewer, the best epoch is mostly luck

logger = logging.getLogger(__name__)


@dataclass
class Progress:
    """All that recovery needs, in plain values and tensors."""

    phase: int = 0
    epoch: int = 0  # finished in this phase
    best_epoch: int = -1  # of this phase
    best_metrics: dict[str, float] = field(default_factory=dict)
    best_weights: dict[str, torch.Tensor] | None = None
    history: list[dict[str, Any]] = field(default_factory=list)


class _Tracker(MetricTracker):
    """The trainer has one patience and one best epoch for the whole run. This takes both out of its hands."""

    finished = False

    def is_best_so_far(self) -> bool:
        return False

    def should_stop_early(self) -> bool:
        return self.finished


@TrainerCallback.register("phases")
class Phases(TrainerCallback):
    """Each phase starts from the previous one's best weights, with a fresh optimizer. The archive gets the last's.

    "Best" is by F1 on the validation file. Without one that can tell, it is the last epoch. Unless `trust_partial_dev`,
    a file with unknown tokens cannot tell: its F1 rewards a model for missing the names that it misses.
    The final scores are divided by `temperature`, which makes the model less sure without changing its best path.
    """

    def __init__(
        self, serialization_dir: str, phases: list[Phase], trust_partial_dev: bool = True, temperature: float = 1.0
    ) -> None:
        super().__init__(serialization_dir)
        self._all_phases, self._trust_partial_dev, self._temperature = phases, trust_partial_dev, temperature
        self._seed = torch.initial_seed()
        self._progress = Progress()
        self._tracker = _Tracker("+f1")

    def state_dict(self) -> dict[str, Any]:
        return vars(self._progress)

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._progress = Progress(**state_dict)

    def on_start(self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any) -> None:
        if not isinstance(trainer.data_loader, TrainingBatches):
            raise ConfigurationError("the phases callback needs the training_batches data loader")
        self._trainer, self._loader, self._model = trainer, trainer.data_loader, cast(WeakTagger, trainer.model)
        torch.set_flush_denormal(True)  # Adam's moments for rare words decay into denormals, which are slow
        with plain_errors():
            self._phases = self._phases_with_data()
            self._selects = self._dev_can_select()
        for embedder in self._model.embedders.values():
            cast(Embedder, embedder).observe(self._loader.corpus)
        for group in trainer.optimizer.param_groups:
            group.setdefault("initial_lr", group["lr"])
        self._loader.finished_epochs = done = len(self._progress.history)
        trainer._metric_tracker = self._tracker
        trainer._num_epochs = done if self._is_finished() else sum(map(self._epochs, self._phases))
        if not self._is_finished():
            self._start_phase()
            self._plan_epoch()

    def _phases_with_data(self) -> list[Phase]:
        phases = []
        for phase in self._all_phases:
            if missing := phase.missing(self._loader.parts):
                logger.info(
                    f"Skipping the phase {phase.name}: there is no {' or '.join(missing).replace('_', '-')} data."
                )
            else:
                phases.append(phase)
        if not phases:
            raise InputError(
                "no phase of this recipe has any data. Choose another recipe, or add the data that it lacks."
            )
        return phases

    def _dev_can_select(self) -> bool:
        dev = self._trainer._validation_data_loader
        if not isinstance(dev, EvaluationBatches):
            return dev is not None
        masks = dev.corpus.gold_masks + dev.corpus.weak_masks
        check_dev_corpus(self._loader.corpus, dev.corpus)
        if (names := mention_counts(masks).total()) < MIN_DEV_NAMES:
            logger.info(
                f"The dev file has only {names} names, too few to choose an epoch by. Each phase keeps its last."
            )
            return False
        if masks[UNKNOWN] and not self._trust_partial_dev:
            logger.info(
                "The dev file is only partly labelled, so its score is a rough guide. Each phase keeps its last epoch."
            )
            return False
        return True

    def _is_finished(self) -> bool:
        return self._progress.phase == len(self._phases)

    def _epochs(self, phase: Phase) -> int:
        return phase.schedule(len(phase.sentences(self._loader.parts)))[0]

    def _start_phase(self) -> None:
        self._phase = phase = self._phases[self._progress.phase]
        self._sentences = phase.sentences(self._loader.parts)
        self._phase_epochs, self._batch_size = phase.schedule(len(self._sentences))
        self._unknown = phase.unknown or self._loader.reader.unknown
        limit = "up to " if phase.patience and self._selects else ""
        length = f"{self._phase_epochs} epochs in batches of {self._batch_size}"
        logger.info(f"Phase {phase.name}: {len(self._sentences):,} sentences, {limit}{length}.")
        if not self._loader.corpus.gold[self._sentences].all():
            self._unknown.prepare(self._loader.corpus)

    def _plan_epoch(self) -> None:
        self._started = time.perf_counter()
        phase, seed = self._phase, (self._seed, len(self._progress.history))
        with plain_errors():
            for revision in phase.revisions:
                revision.prepare(self._model, self._loader.corpus)
        steps: list[Any] = [*phase.revisions, phase.set_loss]
        self._loader.epoch = Epoch(self._sentences, self._batch_size, self._unknown, seed, steps)
        self._batch_count = 0.0

    def on_backward(
        self, trainer: GradientDescentTrainer, batch_outputs: Any, backward_called: bool, **kwargs: Any
    ) -> bool:
        """The last hook before the optimizer's step, which is where the learning rate is set."""
        if not self._batch_count:
            self._batch_count = len(self._loader) / trainer._num_gradient_accumulation_steps
        epochs_done = self._progress.epoch + min(1, (trainer._batches_in_epoch_completed + 0.5) / self._batch_count)
        for group in trainer.optimizer.param_groups:
            group["lr"] = group["initial_lr"] * self._phase.learning_rate(epochs_done / self._phase_epochs)
        return False

    def on_epoch(
        self,
        trainer: GradientDescentTrainer,
        metrics: dict[str, Any],
        epoch: int,
        is_primary: bool = True,
        **kwargs: Any,
    ) -> None:
        progress, phase = self._progress, self._phase
        dev = {
            name.removeprefix("validation_"): value for name, value in metrics.items() if name.startswith("validation_")
        }
        # While F1 is zero the model has not begun to tag, and patience does not run.
        if not self._selects or not progress.best_metrics.get("f1") or dev["f1"] > progress.best_metrics["f1"]:
            progress.best_epoch, progress.best_metrics = progress.epoch, dev
            if self._selects:
                progress.best_weights = self._validated_weights()
        self._record(metrics.get("training_loss", 0.0), dev)
        progress.epoch += 1
        waited = progress.epoch - 1 - progress.best_epoch
        if progress.epoch == self._phase_epochs or phase.patience and waited >= phase.patience:
            self._end_phase()
        self._tracker.finished = self._is_finished()
        if not self._is_finished():
            self._plan_epoch()

    def _validated_weights(self) -> dict[str, torch.Tensor]:
        average = self._trainer._moving_average
        if average:
            average.assign_average_value()
        weights = {name: value.to("cpu", copy=True) for name, value in self._trainer.model.state_dict().items()}
        if average:
            average.restore()
        return weights

    def _record(self, loss: float, dev: dict[str, float]) -> None:
        progress, seconds = self._progress, time.perf_counter() - self._started
        progress.history.append({"phase": self._phase.name, "loss": loss, "seconds": seconds, "dev": dev})
        scores = f"  dev P {dev['precision']:6.1%}  R {dev['recall']:6.1%}  F1 {dev['f1']:6.1%}" if dev else ""
        epoch = f"{progress.epoch + 1:>3}/{self._phase_epochs}"
        logger.info(f"  {self._phase.name} {epoch}  loss {loss:7.3f}{scores}  {seconds:.1f} s")

    def _end_phase(self) -> None:
        ended = self._progress
        self._trainer.model.load_state_dict(ended.best_weights or self._validated_weights())
        if isinstance(self._trainer._moving_average, WeightAverage):
            self._trainer._moving_average.restart()
        ended.history[ended.best_epoch - ended.epoch]["kept"] = True
        self._trainer.optimizer.state.clear()
        self._progress = Progress(ended.phase + 1, history=ended.history)
        if not self._is_finished():
            self._start_phase()

    def on_end(
        self,
        trainer: GradientDescentTrainer,
        metrics: dict[str, Any] | None = None,
        epoch: int | None = None,
        is_primary: bool = True,
        **kwargs: Any,
    ) -> None:
        torch.set_flush_denormal(False)
        if metrics is None or not is_primary:  # an interrupted run leaves checkpoints, and nothing that looks finished
            return
        history = self._progress.history
        metrics["best_epoch"] = kept = max(index for index, row in enumerate(history) if row.get("kept"))
        metrics.update({f"best_validation_{name}": value for name, value in history[kept]["dev"].items()})
        with atomic_output(os.path.join(self.serialization_dir, "history.json")) as stream:
            stream.write(orjson.dumps(history, option=orjson.OPT_INDENT_2))
        for parameter in (*self._model.tag_scores.parameters(), self._model.crf.transitions):
            parameter.data /= self._temperature
        logger.info("Saving the model.")  # AllenNLP compresses it next, which takes a while for a pretrained encoder
        save_whole(trainer.model.state_dict(), os.path.join(self.serialization_dir, "best.th"))
