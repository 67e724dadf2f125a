// Yang et al.'s LSTM-CRF-PA+SL: partial annotation and the instance selector.
(import 'lstm_crf_pa.jsonnet') + { more_callbacks:: [{ type: 'instance_selector' }] }
