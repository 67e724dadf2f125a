"""Models for use without weak_ner. `onnx_model` and what it imports are copied into each exported package."""
