"""The callback that takes AllenNLP's trainer through phases, such as Cao et al.'s pretraining and fine-tuning (5.3)."""

import logging
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any, cast

import orjson
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import TensorDict
from allennlp.training import GradientDescentTrainer, TrainerCallback
from overrides import overrides

from weak_ner.labeling.provenance import lists_and_rules
from weak_ner.learning import run_folder
from weak_ner.learning.checks import dev_can_select
from weak_ner.learning.corpus_vectors import start_from_corpus_vectors
from weak_ner.learning.diagnosis.of_run import diagnose
from weak_ner.learning.edits.contract import Run
from weak_ner.learning.phase import Phase
from weak_ner.learning.progress import ProgressLines
from weak_ner.learning.reading_ahead import read_ahead
from weak_ner.learning.reliability.match_weights import match_weights
from weak_ner.learning.reliability.rates import source_rates
from weak_ner.learning.schedule import Position, Schedule
from weak_ner.network.transformer import TransformerEmbedder
from weak_ner.plugin.archiving import prepare_archive
from weak_ner.plugin.loaders import EvaluationBatches, TrainingBatches, this_worker
from weak_ner.plugin.model import WeakTagger
from weak_ner.plugin.plain_errors import plain_errors
from weak_ner.plugin.training.adapter import TrainerAdapter
from weak_ner.plugin.training.checkpointer import save_whole
from weak_ner.plugin.training.instance_selector import InstanceSelector

logger = logging.getLogger(__name__)


@TrainerCallback.register("phases")
class Phases(TrainerCallback):
    """Each phase starts from the previous one's best weights, with a fresh optimizer. The archive gets the last's.

    "Best" is by the trainer's `validation_metric`, or else by F1. Without a validation file that can tell, it is the
    last epoch. The final scores are divided by `temperature`, which makes the model less sure of the same best path.
    Each pass over the same sentences makes it surer than it should be, so that is multiplied by the number of epochs to
    the power `temperature_growth`.
    With `corpus_vectors`, word vectors that are not pretrained start from the training text's own. With
    `carry_lists`, the archive holds the lists and rules that labelled the weak files.
    """

    def __init__(
        self,
        serialization_dir: str,
        phases: list[Phase],
        trust_partial_dev: bool = True,
        temperature: float = 1.0,
        temperature_growth: float = 0.0,
        corpus_vectors: bool = False,
        carry_lists: bool = False,
    ) -> None:
        super().__init__(serialization_dir)
        self._phases, self._trust_partial_dev, self._temperature = phases, trust_partial_dev, temperature
        self._folder, self._seed = Path(serialization_dir), torch.initial_seed()
        self._temperature_growth, self._corpus_vectors = temperature_growth, corpus_vectors
        self._carry_lists, self._carried = carry_lists, dict[str, Any]()
        self._recovered: dict[str, Any] = {}

    @overrides
    def state_dict(self) -> dict[str, Any]:
        reports = orjson.dumps(self._run.reports, option=orjson.OPT_SERIALIZE_NUMPY).decode()
        return {"position": vars(self._schedule.position), "reports": reports, **self._schedule.epoch_state()}

    @overrides
    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._recovered = state_dict

    @overrides
    def on_start(self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any) -> None:
        if not isinstance(trainer.data_loader, TrainingBatches):
            raise ConfigurationError("the phases callback needs the training_batches data loader")
        self._loader, self._is_primary = trainer.data_loader, is_primary
        self._model = cast(WeakTagger, trainer.model).core
        with plain_errors(), ExitStack() as held:
            if is_primary:
                held.enter_context(run_folder.locked(self._folder))
            torch.set_flush_denormal(True)  # Adam's moments for rare words decay into denormals, which are slow
            held.callback(torch.set_flush_denormal, False)
            metric = run_folder.saved_config(self._folder)["trainer"].get("validation_metric", "+f1")
            self._trainer = TrainerAdapter(trainer, metric)
            self._start()
            self._held = held.pop_all()

    def _start(self) -> None:
        corpus, reader, dev = self._loader.corpus, self._loader.reader, self._trainer.dev_loader
        selects = dev is not None
        if isinstance(dev, EvaluationBatches):
            selects = dev_can_select(corpus, dev.corpus, self._trust_partial_dev)
        if self._carry_lists:
            self._carried = lists_and_rules(corpus.files)
        self._model.observe(corpus.sample())
        recovered, self._recovered = self._recovered, {}
        if self._corpus_vectors and not recovered:
            start_from_corpus_vectors(self._model, corpus, self._seed)
        self._run = Run(corpus, self._model, self._seed, orjson.loads(recovered.get("reports", "{}")), reader.unknown)
        schedule = Schedule(self._phases, self._run, reader.subsets(corpus), reader.unknown, selects, this_worker())
        schedule.position = Position(**recovered.get("position", {}))
        self._schedule, self._progress = schedule, ProgressLines(schedule)
        callback = self._trainer.callback(InstanceSelector)
        self._selector = callback and callback.start(self._run, reader.unknown)
        done = len(schedule.position.history)
        self._trainer.limit_epochs(done if schedule.is_finished else sum(phase.epochs for phase in schedule.phases))
        if schedule.is_finished:
            self._loader.follow(None, done)
        else:
            if frozen := self._model.network.frozen:
                read_ahead(frozen, corpus, schedule.all_sentences())
            elif any(isinstance(one, TransformerEmbedder) for one in self._model.embedders.values()):
                logger.info("The whole encoder is fine-tuned.")
            self._start_phase()
            self._plan_epoch(recovered)

    def _start_phase(self) -> None:
        self._schedule.start_phase()
        self._save_reports()

    def _save_reports(self) -> None:
        if self._run.reports and self._is_primary:
            run_folder.write_json(self._folder / run_folder.REPORTS, self._run.reports)

    def _plan_epoch(self, recovered: dict[str, Any] | None = None) -> None:
        self._started, number = time.perf_counter(), len(self._schedule.position.history)
        if self._selector and not recovered:
            self._selector.select(number)
        plan = self._schedule.plan_epoch(self._selector.kept if self._selector else None, recovered)
        self._loader.follow(plan, number)

    @overrides
    def on_backward(
        self, trainer: GradientDescentTrainer, batch_outputs: Any, backward_called: bool, **kwargs: Any
    ) -> bool:
        """The last hook before the optimizer's step, which is where the learning rate is set."""
        self._trainer.scale_learning_rate(self._schedule.learning_rate(self._trainer.batches_per_step))
        return False

    @overrides
    def on_batch(
        self,
        trainer: GradientDescentTrainer,
        batch_inputs: list[TensorDict],
        batch_outputs: list[dict[str, Any]],
        batch_metrics: dict[str, Any],
        epoch: int,
        batch_number: int,
        is_training: bool,
        is_primary: bool = True,
        batch_grad_norm: float | None = None,
        **kwargs: Any,
    ) -> None:
        if is_training:
            self._progress.add_step(self._schedule.end_step(len(batch_inputs), batch_metrics["batch_loss"]))

    @overrides
    def on_epoch(
        self,
        trainer: GradientDescentTrainer,
        metrics: dict[str, Any],
        epoch: int,
        is_primary: bool = True,
        **kwargs: Any,
    ) -> None:
        schedule, position, prefix = self._schedule, self._schedule.position, "validation_"
        dev = {name.removeprefix(prefix): value for name, value in metrics.items() if name.startswith(prefix)}
        if schedule.end_epoch(dev, self._trainer.score(dev), time.perf_counter() - self._started):
            position.best_weights = self._trainer.validated_weights()
        if schedule.is_phase_over():
            self._trainer.restart_from(position.best_weights or self._trainer.validated_weights())
            schedule.end_phase()
        if schedule.is_finished:
            self._trainer.stop()
            return
        with plain_errors():
            if not schedule.position.epoch:
                self._start_phase()
            self._plan_epoch()

    @overrides
    def on_end(
        self,
        trainer: GradientDescentTrainer,
        metrics: dict[str, Any] | None = None,
        epoch: int | None = None,
        is_primary: bool = True,
        **kwargs: Any,
    ) -> None:
        with self._held, plain_errors():
            if metrics is None or not is_primary:  # an interrupted run leaves nothing that looks finished
                return
            history = self._schedule.position.history
            metrics["training_loss"] = history[-1]["loss"]
            metrics["best_epoch"] = kept = max(index for index, row in enumerate(history) if row.get("kept"))
            metrics.update({f"best_validation_{name}": value for name, value in history[kept]["dev"].items()})
            run_folder.write_json(self._folder / run_folder.HISTORY, history)
            self._run.reports.update(diagnose(self._run))
            self._save_reports()
            logger.info("Saving the model.")
            save_whole(trainer.model.state_dict(), self._folder / run_folder.WEIGHTS)
            corpus = self._loader.corpus
            sizes = {"sentences": len(corpus), "gold_sentences": int(corpus.gold.sum()), "tokens": len(corpus.word_ids)}
            facts = {"scores": history[kept]["dev"], "training": sizes, **self._run.reports}
            temperature = self._temperature * max(self._model.crf.temperature, (kept + 1) ** self._temperature_growth)
            if self._carried:
                rates = source_rates(corpus, self._run.measurement)
                self._carried["weights"] = match_weights(rates, len(corpus.word_ids))
            prepare_archive(self._model, self._folder, temperature, facts, self._carried)
