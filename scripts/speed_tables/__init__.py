"""The tables of docs/performance.md, one module for each place that the page marks:

<!-- scripts/speeds: NAME -->
<!-- scripts/speeds: end -->

NAME.py has a function `tables() -> str`, which measures this machine and returns Markdown. measuring.py is what they
share, and residues.py is the shortest example.
"""
