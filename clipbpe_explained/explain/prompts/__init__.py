"""Checking a prompt: what fits, what a web UI counts, what other libraries give, what differs."""
