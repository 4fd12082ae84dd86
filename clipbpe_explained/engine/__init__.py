"""Tokenizers composed of parts: any of them, CLIP's, and byte-level BPE."""
