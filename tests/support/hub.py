"""Real models' tokenizer files, from the Hugging Face hub. Offline, a test that needs one skips."""

from functools import cache
from pathlib import Path

import pytest

GPT2 = "openai-community/gpt2"
ROBERTA = "FacebookAI/roberta-base"
SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
BERT = "google-bert/bert-base-uncased"
MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
XLM_ROBERTA = "FacebookAI/xlm-roberta-base"


@cache
def hub_file(model, name="tokenizer.json"):
    """The path of one of a model's files, downloaded once."""
    hub = pytest.importorskip("huggingface_hub")
    if isinstance(cached := hub.try_to_load_from_cache(model, name), str):
        return Path(cached)
    try:
        return Path(hub.hf_hub_download(model, name))
    except Exception as error:  # the client's errors share no base class
        pytest.skip(f"needs {name} of {model}, and the hub did not supply it: {error!r}")


@cache
def reference(model):
    """A model's tokenizer in Hugging Face's `tokenizers`. Shared: do not change it."""
    return pytest.importorskip("tokenizers").Tokenizer.from_file(str(hub_file(model)))
