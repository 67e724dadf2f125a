// The network and settings of Yang et al. 2018 (4.2), as a plain CRF on the seed and the distant sentences.
(import 'base.libsonnet') + {
  network:: {
    embedders: { words: { type: 'words', dim: 100 } },
    encoder: { type: 'bilstm', hidden_size: 100 },
    feedforward: { num_layers: 1, hidden_dims: 200, activations: 'linear' },
    dropout: 0.2,
    decoding: 'mbr',
  },
  optimizer:: { type: 'rmsprop', lr: 0.001 },
  joint:: { name: 'joint', data: ['gold', 'weak'], batch_size: 128, epochs: 800, patience: 20 },
  phases:: [$.joint],
  dataset_reader+: { unknown: { type: 'outside' } },
}
