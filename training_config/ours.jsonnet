// Cao et al. 2019: a token classifier pretrained on the noisy sentences, then a partial CRF on the high-quality ones.
(import 'parts/cao.libsonnet') + {
  dataset_reader+: { unknown: { type: 'sampled', alpha: 0.9, adjacent: 0, outside_names: 0.9, common: 0.1 } },
  phases:: [
    { name: 'pretraining', data: ['noisy'], loss: 'classifier', batch_size: 64, epochs: 20, patience: 5 },
    $.sequence_labelling,
  ],
}
