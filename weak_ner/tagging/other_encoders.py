"""AllenNLP's registered encoders that the network has no version of. Only a model that has one imports AllenNLP."""

import copy
import json
import re
from typing import Any

from torch import Tensor

from weak_ner.network import network
from weak_ner.network.encoders import ENCODERS, Encoder, mask_of
from weak_ner.network.settings import Part

# AllenNLP imports and calls a name with a dot, and opens the archive that the key `_pretrained` names.
_MORE_THAN_A_NAME = re.compile(r'"_|"[^"]*[.\\]')
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


class _Wrapped(Encoder):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.wrapped, self.dim = encoder, encoder.get_output_dim()

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        return self.wrapped(inputs, mask_of(inputs, lengths))


def build_encoder(part: Part, input_size: int) -> Encoder:
    if part.get("type") in ENCODERS:
        return network.build_encoder(part, input_size)
    for text in _STRING.findall(json.dumps(part)):
        if _MORE_THAN_A_NAME.match(text):
            raise ValueError(f"an encoder is built from registered names only, and {text} is none")
    from allennlp.common import Params
    from allennlp.common.checks import ConfigurationError
    from allennlp.modules import Seq2SeqEncoder

    try:
        sizes: dict[str, Any] = {"input_size": input_size, "input_dim": input_size}
        return _Wrapped(Seq2SeqEncoder.from_params(Params(copy.deepcopy(part)), **sizes))
    except ConfigurationError as error:
        raise ValueError(f"the encoder is none of {', '.join(ENCODERS)}, and AllenNLP says: {error}") from error
