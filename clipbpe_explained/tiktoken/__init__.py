"""tiktoken's BPE (GPT-4, Llama 3 and 4): ranked runs of bytes, a pattern, and no merge table."""

from .tokenizer import from_ranks

__all__ = ["from_ranks"]
