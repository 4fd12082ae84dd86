"""Views of the what-ifs: `why_not`, `growth` and `alternatives`."""

from collections.abc import Sequence

from ..explain.alternatives import Alternatives
from ..explain.growth import Growth, Split
from ..explain.why_not import Obstacle, WhyNot
from ..stages.ids import Token
from . import view
from .blocks import Block, Cell, count, dim, folded_table, say, section
from .prose import answer, legend
from .tokens import rule, tiles, token_strip


def _labelled(label: str, tokens: Sequence[Token]) -> Block:
    return section(token_strip(tokens), title=f"{label}: {count(len(tokens), 'token')}")


def _obstacles(result: WhyNot) -> Block:
    def row(obstacle: Obstacle) -> tuple[Cell, ...]:
        return rule(obstacle.rule), obstacle.rank, tiles(obstacle.otherwise)

    headers = "banned rule", "rank", "re-run with only this ban lifted"
    rest = len(result.blockers) - len(result.obstacles)
    return section(
        folded_table(headers, result.obstacles, row),
        say(dim(f"… and {count(rest, 'more rule')}, not shown.")) if rest else None,
        title="Every ban is needed",
    )


@view.register
def _why_not(result: WhyNot) -> Block:
    changed = f"After banning (not real {result.tokenizer})"
    return section(
        answer(result),
        _labelled("As it is", result.actual),
        _labelled(changed, result.rerun) if result.blockers else None,
        _obstacles(result) if result.blockers[1:] else None,
        legend((token.piece for token in result.actual), ranks=bool(result.blockers)),
    )


def _split_table(splits: Sequence[Split]) -> Block:
    def row(split: Split) -> tuple[Cell, ...]:
        if split.rule is None:
            return 0, split.tokens, tiles(split.pieces), "", ""
        made = [at for at, piece in enumerate(split.pieces) if piece == "".join(split.rule)]
        number = f"{split.id}{'*' * split.hypothetical}"
        return split.merges, split.tokens, tiles(split.pieces, made), rule(split.rule), number

    headers = "rules", "tokens", "split", "newest rule", "its id"
    return folded_table(headers, splits, row, noun="change")


@view.register
def _growth(result: Growth) -> Block:
    used = [split for split in result.splits if split.merges <= result.cutoff]
    unused = result.splits[len(used) :]
    beyond = f"What if more than {result.cutoff:,} rules were used?"
    no_more = say(dim(f"No later rule, of {result.rules:,} in all, changes the split."))
    return section(
        answer(result),
        _split_table(used),
        section(_split_table(unused), title=beyond) if unused else None,
        no_more if result.whole_at is None else None,
        legend(result.splits[0].pieces, starred=any(s.hypothetical for s in result.splits)),
    )


@view.register
def _alternatives(result: Alternatives) -> Block:
    return section(
        answer(result),
        _labelled("BPE, which the model gets", result.bpe),
        _labelled("Longest match, from the left", result.longest_match),
        _labelled("Shortest spelling", result.shortest),
        legend(token.piece for token in result.bpe),
    )
