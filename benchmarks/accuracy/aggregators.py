"""The usual ways to make one labelling of several sources, as controls for a learner that weighs them itself."""

import subprocess
import sys
from collections import Counter
from contextlib import redirect_stdout

from weak_ner.corpus.tags import Span

SKWEAK = ["skweak==0.3.3", "hmmlearn==0.3.3", "pandas==2.3.3", "python-dateutil", "pytz", "six"]


def spans_by_source(sentence):
    spans = {source: [] for source in sentence.sources}
    for label in sentence.names:
        spans[label.source] += [Span(label.start, label.end, kind) for kind in label.types]
    return spans


def vote(sentence, silence_votes):
    """Of names that overlap, the one with most votes, and then the longest.

    With `silence_votes`, a name also needs more than half of the sources that know its type.
    """
    votes = Counter(span for spans in spans_by_source(sentence).values() for span in spans)
    chosen = []
    for span in sorted(votes, key=lambda span: (-votes[span], span.start - span.end, span)):
        voters = sum(span.label in types for types in sentence.sources.values()) if silence_votes else 0
        if 2 * votes[span] > voters and all(span.end <= other.start or other.end <= span.start for other in chosen):
            chosen.append(span)
    return chosen


def skweak_hmm(sentences, peers):
    """skweak's HMM with its default settings. It is installed in the folder `peers`, apart from our own packages."""
    if not (peers / "skweak").exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", peers]
        subprocess.run([*pip, *SKWEAK], check=True)
    sys.path.append(str(peers))
    try:
        from skweak.generative import HMM
    finally:
        sys.path.pop()
    from spacy.tokens import Doc
    from spacy.tokens import Span as Entity
    from spacy.vocab import Vocab

    vocabulary, documents = Vocab(), []
    for sentence in sentences:
        documents.append(document := Doc(vocabulary, sentence.tokens))
        for source, spans in spans_by_source(sentence).items():
            # skweak tells related sources by their names, such as geo_cased and geo_uncased.
            document.spans[source.rpartition(".")[0]] = [Entity(document, *span) for span in spans]
    types = sorted({kind for sentence in sentences for known in sentence.sources.values() for kind in known})
    with redirect_stdout(sys.stderr):
        documents = HMM("hmm", types).fit_and_aggregate(documents)
    return [[Span(one.start, one.end, one.label_) for one in document.spans["hmm"]] for document in documents]
