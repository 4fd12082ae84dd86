"""The steps from text to ids and back. Each is a lazy generator of frozen records.

In order: `clean`, `split`, `bytes`, `pairs`, `merge`, `ids`, `frame`, `decode`.
No stage reads a file or prints.
"""
