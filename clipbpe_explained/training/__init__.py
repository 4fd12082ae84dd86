"""Learning merge rules from text."""
