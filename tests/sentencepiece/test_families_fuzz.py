"""Any .model, tokenizer.json or rank file gives the oracle's ids, or a `bpe.Error`."""

import base64
import copy
import gzip
import json
import random
from functools import cache

import family_models as models
import pytest

import clipbpe_explained as bpe

TEXT = "The ﬁrecracker,  🦩 <s>2024 ▁x"
JUNK = [None, True, False, 0, -1, 2**70, 1.5, float("nan"), "", "▁", "x", [], [[]], {}, {"a": 1}]


def outcome(path, **options):
    """The ids of `TEXT`, or None if the file is refused. Any other exception fails the test."""
    try:
        tokenizer = bpe.load(path, **options)
        ids = tokenizer.encode(TEXT)
        tokenizer.decode(ids)
        assert [token.id for token in bpe.why(TEXT, tokenizer).tokens] == ids
    except bpe.Error:
        return None
    return ids


def damaged(data, pick):
    # Settings come last in a .model, after the pieces, and before the long table of replacements.
    at = pick.randrange(min(len(data), pick.choice([40, 9000, len(data)])))
    noise = pick.randbytes(pick.choice([1, 1, 4]))
    return pick.choice(
        [
            data[:at],
            data[:at] + noise + data[at:],
            *[data[:at] + noise + data[at + len(noise) :]] * 4,
        ]
    )


@pytest.mark.parametrize("options", [{}, {"model_type": "bpe", "byte_fallback": True}], ids=str)
def test_damaged_models(options, tmp_path):
    sentencepiece = pytest.importorskip("sentencepiece")
    data, path, pick = models.trained(**options), tmp_path / "spiece.model", random.Random(0)
    loaded = 0
    for attempt in range(70):
        path.write_bytes(damaged(data, pick) if attempt else data)
        ids = outcome(path)
        try:
            expected = sentencepiece.SentencePieceProcessor(str(path)).encode(TEXT)
        except (RuntimeError, OSError, ValueError):
            continue
        assert ids == expected or (attempt and ids is None), attempt
        loaded += ids is not None
    assert loaded > 5  # so some damaged models were compared, not only refused


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        keys = [*value][:9] if isinstance(value, dict) else range(min(len(value), 4))
        for key in keys:
            yield from places(value[key], (*path, key))


@pytest.mark.parametrize("model_type", ["unigram", "bpe"])
def test_damaged_json(model_type, tmp_path):
    tokenizers = pytest.importorskip("tokenizers")
    sound, path = models.small_document(model_type), tmp_path / "tokenizer.json"
    path.write_text(json.dumps(sound), encoding="utf-8")
    assert outcome(path) == models.of_json(json.dumps(sound)).encode(TEXT)
    pick, loaded = random.Random(0), 0
    for place in [*places(sound)][1:] * 2:
        document = parent = json.loads(json.dumps(sound))
        for key in place[:-1]:
            parent = parent[key]
        parent[place[-1]] = copy.deepcopy(pick.choice(JUNK))
        path.write_text(json.dumps(document), encoding="utf-8")
        if (ids := outcome(path)) is not None:
            try:
                theirs = tokenizers.Tokenizer.from_file(str(path))
                expected = theirs.encode(TEXT, add_special_tokens=False).ids
            except Exception:  # its errors have no class of their own
                continue
            assert ids == expected, (place, parent[place[-1]])
            loaded += 1
    assert loaded > 1


@cache
def rank_file():
    first = [*models.few_ranks().items()][:600]
    return b"".join(b"%b %d\n" % (base64.b64encode(data), rank) for data, rank in first)


def test_rank_files_sound_and_damaged(tmp_path):
    data, path, pick = rank_file(), tmp_path / "tokenizer.model", random.Random(0)
    ranks = dict([*models.few_ranks().items()][:600])
    expected = models.encoding(ranks, models.pattern_of("llama3")).encode(TEXT)
    saved_as = [data, data.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + data, data.strip()]
    saved_as += [data + b"\n\n", data.decode().encode("utf-16"), gzip.compress(data)]
    for saved in saved_as:
        path.write_bytes(saved)
        assert outcome(path, pattern="llama3") == expected, saved[:20]
    refused = 0
    for _ in range(100):
        path.write_bytes(damaged(data, pick))
        refused += outcome(path, pattern="llama3") is None
    assert refused > 50


@pytest.mark.parametrize(
    ("pattern", "said"),
    [(None, "pattern='llama3'"), (r"\w+", "not supported"), (3, "a string|takes a name")],
)
def test_a_rank_file_needs_a_known_pattern(pattern, said, tmp_path):
    (tmp_path / "a.tiktoken").write_bytes(rank_file())
    with pytest.raises(bpe.Error, match=said):
        bpe.load(tmp_path / "a.tiktoken", pattern=pattern)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"model_type": "char"}, "model_type=char"),
        ({"model_type": "word"}, "model_type=word"),
        ({"treat_whitespace_as_suffix": True}, "treat_whitespace_as_suffix"),
    ],
)
def test_other_models_are_refused_by_name(options, said, tmp_path):
    (tmp_path / "a.model").write_bytes(models.trained(**options))
    with pytest.raises(bpe.Error, match=said):
        bpe.load(tmp_path / "a.model")
