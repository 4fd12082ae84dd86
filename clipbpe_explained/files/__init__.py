"""Recognising, reading and writing tokenizer files and caption files."""
