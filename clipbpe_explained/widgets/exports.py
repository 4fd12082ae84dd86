"""What a result's `to_html`, `to_svg` and `save_svg` call, through `records.door`."""

from ..views.pictures import comparison_svg, counts_svg, save_svg, trace_svg, training_svg
from .page import trace_page

__all__ = ["comparison_svg", "counts_svg", "save_svg", "trace_page", "trace_svg", "training_svg"]
