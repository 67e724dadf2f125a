// Yang et al.'s LSTM-CRF on H + A: what the dictionary did not match is read as O.
import 'parts/yang.libsonnet'
