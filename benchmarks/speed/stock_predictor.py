"""A predictor for `crf_tagger`. AllenNLP's `sentence_tagger` needs a downloaded spaCy model, and would be slower."""

from allennlp.data import Token
from allennlp.predictors import Predictor


@Predictor.register("tokens")
class TokensPredictor(Predictor):
    def _json_to_instance(self, json_dict):
        return self._dataset_reader.text_to_instance([Token(token) for token in json_dict["tokens"]])
