"""Stages assembled into tokenizers, and the traces that they leave."""
