"""Reads the kernels' machine code (SASS) for scripts/sass-report."""


class SassError(Exception):
    """Machine code that cannot be read, and so cannot be called safe."""
