// Yang et al.'s LSTM-CRF-PA: what the dictionary did not match may take any tag.
(import 'lstm_crf.jsonnet') + {
  dataset_reader+: { unknown: { type: 'free' } },
  joint+:: { needs: ['gold'] },  // nothing else would ever show an O
  train_data_path: { weak: ['fixtures/corpus/train.jsonl'], gold: ['fixtures/gold.conll'] },
}
