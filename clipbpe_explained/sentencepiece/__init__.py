"""SentencePiece's two models: Unigram (T5, XLM-R) and BPE with byte fallback (Llama 2, Mistral).

`bpe.load` reads real ones. A small Unigram tokenizer needs only each piece's log probability:

>>> toy = unigram({"h": -3, "u": -3, "g": -3, "s": -2, "hu": -4, "ug": -2.5})
>>> toy.split_word("hugs"), toy.without("ug").split_word("hugs")
(['h', 'ug', 's'], ['hu', 'g', 's'])
"""

from .bpe_model import FallbackMerges
from .lattice import Candidate, Lattice, Rival
from .tokenizer import SentencePieceTokenizer, unigram
from .unigram_model import Unigram
from .why_not import WhyNotScored

__all__ = [
    "Candidate",
    "FallbackMerges",
    "Lattice",
    "Rival",
    "SentencePieceTokenizer",
    "Unigram",
    "WhyNotScored",
    "unigram",
]
