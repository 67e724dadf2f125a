"""The one place that reaches into AllenNLP's trainer, which has no public hold on its length or its best epoch."""

import torch
from allennlp.data import DataLoader
from allennlp.training import GradientDescentTrainer, TrainerCallback
from allennlp.training.metric_tracker import MetricTracker
from overrides import overrides

from weak_ner.corpus.errors import InputError
from weak_ner.plugin.training.weight_average import WeightAverage


class _Tracker(MetricTracker):
    """The trainer has one patience and one best epoch for the whole run. This takes both out of its hands."""

    stopped = False

    @overrides
    def is_best_so_far(self) -> bool:
        return False

    @overrides
    def should_stop_early(self) -> bool:
        return self.stopped


class TrainerAdapter:
    def __init__(self, trainer: GradientDescentTrainer, metric: str | list[str]) -> None:
        self._trainer, self._average = trainer, trainer._moving_average
        self.dev_loader: DataLoader | None = trainer._validation_data_loader
        self.batches_per_step: int = trainer._num_gradient_accumulation_steps
        trainer._metric_tracker = self._tracker = _Tracker(metric)
        for group in trainer.optimizer.param_groups:
            group.setdefault("initial_lr", group["lr"])
        is_recovered = trainer._start_after_epochs_completed or trainer._start_after_batches_in_epoch_completed
        if is_recovered and self._average and not isinstance(self._average, WeightAverage):
            raise InputError("AllenNLP's moving average cannot be recovered. Start again, with weight_average.")

    def callback[Callback: TrainerCallback](self, kind: type[Callback]) -> Callback | None:
        return next((callback for callback in self._trainer._callbacks if isinstance(callback, kind)), None)

    def limit_epochs(self, epochs: int) -> None:
        self._trainer._num_epochs = epochs

    def stop(self) -> None:
        self._tracker.stopped = True

    def score(self, dev: dict[str, float]) -> float:
        return self._tracker.combined_score(dev) if dev else 0.0

    def scale_learning_rate(self, factor: float) -> None:
        for group in self._trainer.optimizer.param_groups:
            group["lr"] = group["initial_lr"] * factor

    def validated_weights(self) -> dict[str, torch.Tensor]:
        """A copy of the weights that validation sees: the moving average, if there is one."""
        if self._average:
            self._average.assign_average_value()
        weights = {name: value.to("cpu", copy=True) for name, value in self._trainer.model.state_dict().items()}
        if self._average:
            self._average.restore()
        return weights

    def restart_from(self, weights: dict[str, torch.Tensor]) -> None:
        self._trainer.model.load_state_dict(weights)
        self._trainer.optimizer.state.clear()
        if isinstance(self._average, WeightAverage):
            self._average.restart()
