// Yang et al.'s LSTM-CRF+SL: the instance selector, without partial annotation.
(import 'lstm_crf.jsonnet') + { more_callbacks:: [{ type: 'instance_selector' }] }
