"""The exercise for lesson 14's section on joins: labels that survive a join that does not hold."""

from random import Random

from ..checking import Coding, Puzzle


def mask_prompt(prompt_ids: list[int], whole_ids: list[int]) -> list[int]:
    labels = list(whole_ids)
    for at, (apart, together) in enumerate(zip(prompt_ids, whole_ids, strict=False)):
        if apart != together:
            break
        labels[at] = -100
    return labels


def _prompt_and_whole(random: Random) -> tuple[list[int], list[int]]:
    def some_ids() -> list[int]:
        return random.choices([11, 25, 198], k=random.randint(0, 4))

    start = some_ids()
    return start + some_ids(), start + some_ids()


EXERCISES: dict[str, Coding | Puzzle] = {
    "mask_prompt": Coding(
        mask_prompt,
        examples=[([25, 198], [25, 198, 11]), ([25, 628], [25, 198, 198, 11])],
        generate=_prompt_and_whole,
        hints=(
            "Walk along both lists together, and stop at the first place where they differ.",
            "The result is as long as whole_ids, even if the prompt has more ids.",
        ),
    ),
}
