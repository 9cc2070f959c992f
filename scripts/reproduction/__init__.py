"""Repeats the experiments of four papers, and reports on their claims. scripts/reproduce runs it."""
