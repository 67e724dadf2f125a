// Cao et al.'s BiLSTM-PCRF baseline: sentences of coverage over 0.3 count as fully labelled, the rest as partly.
(import 'parts/cao.libsonnet') + {
  dataset_reader+: { unknown: { type: 'outside', above_coverage: 0.3 } },
  sequence_labelling+:: { data: ['gold', 'weak'] },
}
