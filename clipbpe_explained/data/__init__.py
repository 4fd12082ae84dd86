"""Files that ship with the package. CLIP's merge table is OpenAI's: see LICENSE.clip."""

from pathlib import Path

CLIP_TABLE = Path(__file__).with_name("bpe_simple_vocab_16e6.txt.gz")
CLIP_TABLE_SHA256 = "924691ac288e54409236115652ad4aa250f48203de50a9e4722a6ecd48d6804a"
