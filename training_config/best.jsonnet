// The default: one recipe for all data. docs/best.md says what each part is worth.
(import 'parts/base.libsonnet') + {
  local pretrained = $.pretrained_encoder != null,
  local sized(bilstm, transformer) = if pretrained then transformer else bilstm,

  network:: {
    embedders: {
      words: { type: 'words', dim: 64, lowercase: true, spread: 0.3, dropout: 0.1, rare_dropout: 2 },
      characters: { type: 'character_cnn', dim: 30, filters: 64, width: 3 },
      shapes: { type: 'shapes', dim: 16 },
    },
    character_embedders: {
      words: { type: 'words', dim: 100, spread: 0.4, dropout: 0.05 },
      bigrams: { type: 'bigrams', dim: 32 },
    },
    encoder: { type: 'bilstm', hidden_size: 96 },
    input_dropout: 0.3,
    dropout: 0.4,
  },
  optimizer:: { type: 'fused_adam', lr: 0.003 },
  trainer+: sized({ moving_average: { type: 'weight_average' } }, { grad_norm: 5 }),
  schedule:: { trust_partial_dev: false, temperature: sized(2, 1), corpus_vectors: true },
  dataset_reader+: { unknown: { type: 'evidence' } },

  case_evidence:: [{ type: 'case_evidence' }],
  partial_matches:: [{ type: 'partial_matches' }],
  name_swapping:: sized([{ type: 'name_swapping', rate: 0.4 }], []),
  short_forms:: sized([{ type: 'short_forms', rate: 0.15 }], []),
  // A pretrained encoder knows enough to overrule weak labels, and to teach itself without gold. A BiLSTM does not.
  teacher:: { type: 'self_training' } + sized({}, { threshold: 0.7, doubt: 0.3 }),

  max_epoch_tokens:: 1500000,  // bounds the work on a huge corpus
  joint:: {
    name: 'joint',
    data: ['gold', 'weak'],
    gold_share: 0.5,
    max_epoch_tokens: $.max_epoch_tokens,
    batch_size: 32,
    revisions: $.case_evidence + $.partial_matches + $.name_swapping + $.short_forms,
  } + sized({ updates: 2400, min_epochs: 3, epochs: 30 }, { updates: 600, min_epochs: 2, epochs: 4, decay: true }),
  self_training:: $.joint + {
    name: 'self-training',
    needs: sized(['gold', 'weak'], ['weak']),
    revisions: $.case_evidence + $.partial_matches + [$.teacher] + $.name_swapping,
    learning_rate: 0.6,
    decay: true,
  } + sized({ updates: 1200, min_epochs: 2, epochs: 15 }, { updates: 400, min_epochs: 1, epochs: 5 }),
  gold:: {
    name: 'gold',
    data: ['gold'],
    max_epoch_tokens: $.max_epoch_tokens,
    batch_size: 32,
    revisions: $.name_swapping,
    decay: true,
  } + sized({ updates: 350, epochs: 10, learning_rate: 0.4 }, { updates: 180, epochs: 15, learning_rate: 0.6 }),
  phases:: [$.joint] + sized([], [$.gold]) + [$.self_training, $.gold],
}
