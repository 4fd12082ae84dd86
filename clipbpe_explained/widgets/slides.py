"""Moved to views/pictures.py."""

from ..views.pictures import check_svg_name as check_svg_name
