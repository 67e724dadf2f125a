// Cao et al.'s Transformer-CRF baseline, trained from scratch.
(import 'parts/cao.libsonnet') + {
  network+:: {
    encoder: {
      type: 'pytorch_transformer',
      num_layers: 2,
      num_attention_heads: 2,
      feedforward_hidden_dim: 300,
      positional_encoding: 'sinusoidal',
    },
  },
}
