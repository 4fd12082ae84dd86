"""fairseq's dictionary: one id for each whole symbol, handed out by count.

>>> dictionary = Dictionary.from_text("b a b")
>>> steps = dictionary.finalize()
>>> dictionary.symbols
['<s>', '<pad>', '</s>', '<unk>', 'b', 'a', 'madeupword0000', 'madeupword0001']
"""

from ..engine.word_lists import VocabularyWarning
from .dictionary import Dictionary

__all__ = ["Dictionary", "VocabularyWarning"]
