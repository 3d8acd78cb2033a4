"""Measures loops on a GPU, and compares `sassert explain` with what was measured."""
