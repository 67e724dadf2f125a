// The network and settings of Cao et al. 2019 (6.1), as a plain CRF on the high-quality sentences.
(import 'base.libsonnet') + {
  network:: {
    embedders: {
      words: { type: 'words', dim: 100 },
      characters: { type: 'character_cnn', dim: 30, filters: 30, width: 3 },
    },
    encoder: { type: 'bilstm', hidden_size: 150 },
    input_dropout: 0.5,
    dropout: 0.5,
  },
  optimizer:: { type: 'fused_adam', lr: 0.001, weight_decay: 1e-9 },
  sequence_labelling:: { name: 'fine-tuning', data: ['high_quality'], batch_size: 32, epochs: 100, patience: 10 },
  phases:: [$.sequence_labelling],
  dataset_reader+: { min_confidence: 0.1, min_coverage: 0.1, unknown: { type: 'outside' } },
}
