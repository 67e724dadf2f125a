// The default: one recipe for all data. docs/reference/best.md says what each part does.
(import 'parts/base.libsonnet') + {
  replaced_by_encoder:: $.pretrained_encoder != null && $.fine_tune,
  local sized(bilstm, transformer) = if $.replaced_by_encoder then transformer else bilstm,
  local is_frozen = $.pretrained_encoder != null && !$.fine_tune,
  // The last layers of an encoder serve the task that it was pretrained on.
  local frozen = if !is_frozen then {} else {
    transformer: {
      type: 'frozen_transformer',
      pretrained_file: $.pretrained_encoder,
      depth: 0.84,
      layers: 3,
      dropout: 0.4,
    },
  },
  local is_new = $.start_from == null,
  local shortened = if is_new then {} else { updates: std.ceil(super.updates / 6), min_epochs: 1, decay: true },

  network:: {
    embedders: frozen {
      words: { type: 'words', dim: 64, lowercase: true, spread: 0.3, dropout: 0.1, rare_dropout: 2 },
      characters: { type: 'character_cnn', dim: 30, filters: 64, width: 3 },
      shapes: { type: 'shapes', dim: 16 },
    },
    character_embedders: frozen {
      words: { type: 'words', dim: 100, spread: 0.4, dropout: 0.05 },
      bigrams: { type: 'bigrams', dim: 32 },
    },
    encoder: { type: 'bilstm', hidden_size: 96 },
    input_dropout: 0.3,
    dropout: 0.4,
  },
  model+: { restores_case: true },
  optimizer:: { type: 'fused_adam', lr: 0.003 },
  trainer+: sized({ moving_average: { type: 'weight_average' } }, { grad_norm: 5 }),
  schedule:: { trust_partial_dev: false, temperature_growth: if is_frozen then 0.12 else 0.25, corpus_vectors: is_new },
  dataset_reader+: { unknown: { type: 'evidence' } },

  earlier_types:: if is_new then [] else [{ type: 'earlier_types' }],
  case_evidence:: [{ type: 'case_evidence' }],
  partial_matches:: [{ type: 'partial_matches' }],
  name_swapping:: sized([{ type: 'name_swapping', rate: 0.4 }], []),
  short_forms:: sized([{ type: 'short_forms', rate: 0.15 }], []),
  // A fine-tuned encoder knows enough to overrule weak labels, and to teach itself without gold. A BiLSTM does not.
  teacher:: { type: 'self_training' } + sized({}, { threshold: 0.7, doubt: 0.3 }),

  max_epoch_tokens:: if is_frozen then 400000 else 1500000,  // bounds the work on a huge corpus
  joint:: {
    name: 'joint',
    data: ['gold', 'weak'],
    gold_share: 0.5,
    max_epoch_tokens: $.max_epoch_tokens,
    batch_size: 32,
    revisions: $.earlier_types + $.case_evidence + $.partial_matches + $.name_swapping + $.short_forms,
  } + sized({ updates: 2400, min_epochs: 3, epochs: 30 }, { updates: 600, min_epochs: 2, epochs: 4, decay: true }),
  self_training:: $.joint + {
    name: 'self-training',
    needs: sized(['gold', 'weak'], ['weak']),
    revisions: $.earlier_types + $.case_evidence + $.partial_matches + [$.teacher] + $.name_swapping,
    learning_rate: 0.6,
    decay: true,
  } + sized({ updates: 1200, min_epochs: 2, epochs: 15 }, { updates: 400, min_epochs: 1, epochs: 5 }),
  gold:: {
    name: 'gold',
    data: ['gold'],
    max_epoch_tokens: $.max_epoch_tokens,
    batch_size: 32,
    revisions: $.earlier_types + $.name_swapping,
    decay: true,
  } + sized({ updates: 350, epochs: 10, learning_rate: 0.4 }, { updates: 180, epochs: 15, learning_rate: 0.6 }),
  phases:: [phase + shortened for phase in [$.joint] + sized([], [$.gold]) + [$.self_training, $.gold]],
}
