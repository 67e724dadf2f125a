// Cao et al.'s BiLSTM-CRF baseline: the high-quality sentences, with unknown tokens read as O.
import 'parts/cao.libsonnet'
