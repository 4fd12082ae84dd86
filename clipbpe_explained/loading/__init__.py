"""Recognising, reading and writing tokenizer files."""
