from weak_ner.crf.masked_crf import MaskedCrf

__all__ = ["MaskedCrf"]
