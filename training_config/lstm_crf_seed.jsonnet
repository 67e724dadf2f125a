// Yang et al.'s LSTM-CRF on the gold seed H alone.
(import 'parts/yang.libsonnet') + {
  joint+:: { data: ['gold'] },
  train_data_path: { gold: ['fixtures/gold.conll'] },
}
