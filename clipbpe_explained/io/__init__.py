"""Opening, decoding and safely writing files; progress bars; tensors."""
