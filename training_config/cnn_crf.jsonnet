// Cao et al.'s CNN-CRF baseline.
(import 'parts/cao.libsonnet') + {
  network+:: { encoder: { type: 'convolutions', hidden_size: 150, layers: 3, width: 3 } },
}
