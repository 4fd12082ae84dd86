"""The parts of upgrade_pickle.py.

Version 0.1.0 was released twice. The "first release" is commit 3c0d129, whose tokenizers had no
parts, and the second is 18998b4.
"""
