"""Every exercise, by the name that its lesson passes to `check`. These files hold the solutions."""

from ..checking import Coding, Puzzle
from . import build, diagnosis, others, pipeline

EXERCISES: dict[str, Coding | Puzzle] = {
    **pipeline.EXERCISES,
    **diagnosis.EXERCISES,
    **build.EXERCISES,
    **others.EXERCISES,
}
