// The network and settings of Yang et al. 2018 (4.2), as a plain CRF on the seed and the distant sentences.
// Word dropout, rescaled vectors and weight averaging are ours; docs/reference/methods.md says why.
(import 'base.libsonnet') + {
  network:: {
    embedders: { words: { type: 'words', dim: 100, spread: 0.3, dropout: 0.05 } },
    encoder: { type: 'bilstm', hidden_size: 100 },
    feedforward: { num_layers: 1, hidden_dims: 200, activations: 'linear' },
    input_dropout: 0.2,
    dropout: 0.2,
    decoding: 'mbr',
  },
  optimizer:: { type: 'rmsprop', lr: 0.001, alpha: 0.9 },
  trainer+: { moving_average: { type: 'weight_average' } },
  joint:: { name: 'joint', data: ['gold', 'weak'], batch_size: 64, epochs: 800, patience: 10 },
  phases:: [$.joint],
  dataset_reader+: { unknown: { type: 'outside' } },
}
